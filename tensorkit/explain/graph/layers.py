"""Inferring which module made each operation, when the forward pass was not recorded.

A graph does not say. But it shows which operations use a module's parameters, and in what order they ran.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from .cards import Survey, line_of
from .facts import Scope
from .modules import Modules, Owner
from .names import function_name

# The function that gives the output of a built-in layer, by the start of the layer's name.
OUTPUT_OF = {
    "Linear": ("addmm", "mm"),
    "Conv": ("convolution",),
    "Embedding": ("embedding",),
    "BatchNorm": ("batch_norm", "cudnn_batch_norm"),
    "LayerNorm": ("layer_norm",),
    "GroupNorm": ("group_norm",),
}


def infer_calls(survey: Survey, modules: Modules) -> None:
    inference = _Inference(survey, modules)
    inference.divide(range(len(inference.cards)), depth=0)
    inference.follow_sequences()


class _Inference:
    """Operations go by their position in the forward pass."""

    def __init__(self, survey: Survey, modules: Modules) -> None:
        self.survey, self.owners = survey, modules.owners()
        self.numbers = list(reversed(range(len(survey.parts))))
        self.cards = [survey.cards[number] for number in self.numbers]
        self.functions = [function_name(card.name) for card in self.cards]
        self.parameters = [self.parameters_of(number) for number in self.numbers]
        self.lineages = [self.lineage(position) for position in range(len(self.cards))]
        self.owner_of: dict[Scope, Owner] = {}

    def sources(self, number: int) -> list[int]:
        return [card for card, _ in self.survey.inputs.get(number, {}).values() if card != number]

    def parameters_of(self, number: int) -> set[int]:
        survey = self.survey
        leaves = [card for card in self.sources(number) if survey.cards[card].kind == "leaf"]
        return {card for card in leaves if id(survey.tensors[card]) in self.owners}

    def lineage(self, position: int) -> tuple[Owner, ...]:
        """The modules that have all of the parameters that an operation uses, as they are or transposed."""
        used = set(self.parameters[position])
        for source in self.sources(self.numbers[position]):
            if self.survey.cards[source].name == "TBackward0":
                used |= self.parameters_of(source)
        function = "mm" if self.functions[position] == "t" else self.functions[position]
        lineages = []
        for card in used:
            owners = self.owners[id(self.survey.tensors[card])]
            lineages.append(next((each for each in owners if function in _outputs(each)), owners[0]).lineage)
        shared = tuple(level[0] for level in zip(*lineages, strict=False) if len(set(level)) == 1)
        return tuple(each for each in shared if not each.kind.startswith(("ModuleList", "ModuleDict", "Parameter")))

    def divide(self, span: range, depth: int) -> None:
        """Find the calls at one depth, each from the first use of a module's parameters to the last."""
        users = [position for position in span if self.lineages[position]]
        free = span.start
        for owners, run in groupby(users, lambda position: self.lineages[position][depth : depth + 1]):
            for call in self.calls_in(list(run)) if owners else ():
                inner = self.widened(owners[0], range(call[0], call[-1] + 1), range(free, span.stop))
                self.add_call(owners[0], inner)
                self.divide(inner, depth + 1)
                free = inner.stop

    def calls_in(self, users: list[int]) -> list[list[int]]:
        """A module was called again if all of its parameters come round again."""
        calls: list[list[int]] = []
        used: list[set[int]] = []
        for position in users:
            if not calls or used[-1] & self.parameters[position]:
                calls.append([])
                used.append(set())
            calls[-1].append(position)
            used[-1] |= self.parameters[position]
        return calls if all(each == used[0] for each in used) else [users]

    def widened(self, owner: Owner, call: range, room: range) -> range:
        """Take in the operations on either side that use no parameter, but belong to the call."""
        start, stop = call.start, call.stop
        while stop in room and not self.lineages[stop] and self.belongs(owner, stop, call[-1]):
            stop += 1
        while start - 1 in room and not self.lineages[start - 1] and self.belongs(owner, start - 1, call[0]):
            start -= 1
        return range(start, stop)

    def belongs(self, owner: Owner, position: int, anchor: int) -> bool:
        nodes = self.survey.nodes
        if self.numbers[position] not in nodes:
            return False
        line = line_of(nodes[self.numbers[position]])
        if line and not owner.is_builtin:
            return line[0] is getattr(type(owner.module).forward, "__code__", None)
        if line and not (owner.parent and owner.parent.is_builtin):  # Then the learner's line calls just this module.
            return line == line_of(nodes[self.numbers[anchor]])
        return owner.kind == "Linear" and abs(position - anchor) == 1 and self.regroups_rows(position, anchor)

    def regroups_rows(self, position: int, anchor: int) -> bool:
        """A linear layer flattens the leading axes of its input, and restores them in its output."""
        sources = self.sources(self.numbers[position])
        if self.functions[position] != "view" or (position > anchor and sources != [self.numbers[anchor]]):
            return False
        cards = self.cards[position], self.survey.cards[sources[0]]
        after, before = (next((value.shape or () for value in card.values.values()), ()) for card in cards)
        return after[-1:] == before[-1:] and len(before if position > anchor else after) == 2

    def add_call(self, owner: Owner, span: range) -> None:
        scope = Scope(owner.name, owner.kind, is_recorded=False)
        self.owner_of[scope] = owner
        computing = [self.functions[position] for position in span if self.functions[position] not in ("t", "view")]
        if computing and computing[0] in _outputs(owner) and computing[1:] in ([], ["add"]):
            scope.outputs.append((self.numbers[span[-1]], 0))
        for position in span:
            self.cards[position].scopes += (scope,)

    def follow_sequences(self) -> None:
        """In a Sequential, a layer with no parameters is known by its place and by the name of its operation."""
        for position in range(1, len(self.cards)):
            before, card = self.cards[position - 1], self.cards[position]
            if self.lineages[position] or self.sources(self.numbers[position]) != [self.numbers[position - 1]]:
                continue
            for depth, scope in enumerate(before.scopes):
                following = next(_next_in_sequence(self.owner_of[scope]), None)
                if following and _is_named_alike(following, self.functions[position]) and len(card.scopes) <= depth:
                    new = Scope(following.name, following.kind, False, [(self.numbers[position], 0)])
                    self.owner_of[new], card.scopes = following, (*before.scopes[:depth], new)


def _outputs(owner: Owner) -> Sequence[str]:
    return next((names for start, names in OUTPUT_OF.items() if owner.is_builtin and owner.kind.startswith(start)), ())


def _next_in_sequence(owner: Owner) -> Iterator[Owner]:
    if owner.parent and owner.parent.kind == "Sequential":
        siblings = owner.parent.children
        yield from siblings[siblings.index(owner) + 1 :]


def _is_named_alike(layer: Owner, function: str) -> bool:
    plain = function.replace("_", "").removesuffix("withindices")
    return layer.is_builtin and layer.kind.lower() == plain
