"""A card for each node of a graph, with its inputs and what it saved."""

from collections.abc import Sequence
from functools import cache

from ...core.graph import Node
from ...core.in_place import CopySlices
from ...core.op import Op
from ...core.tensor import Tensor
from ...errors.lines import Line
from ..inspect.autograd_state import grad_of
from ..inspect.footprints import Array
from ..inspect.naming import Names
from ..recording.replay.nodes import AnyNode, End, Operand, computing_node, end_of, key_of, saved_by, shape_at
from ..recording.replay.notes import notes_on
from ..recording.replay.passes import ROOM, Pass
from ..recording.replay.readings import Allowance, read
from ..wording import counted
from .facts import Card, Value
from .folding import Fold, fold, leaves_to_read
from .origins import quoted, site_of
from .twins import class_of, input_name, our_name, saved_numbers

MOST_CONSTANTS = 3  # For one operation.


class Survey:
    """The cards of a live graph, and the nodes and tensors behind them. It must not outlive the drawing."""

    def __init__(self, operations: list[AnyNode], leaves: list[AnyNode], names: Names, notes: Pass | None) -> None:
        self.operations, self.leaves, self.names, self.notes = operations, leaves, names, notes
        self.named = {id(tensor) for _, tensor in names}
        self.values, self.grads = Allowance(ROOM // 4), Allowance(ROOM)
        self.quoted, self.site_of = cache(quoted), cache(site_of)
        self.cards: list[Card] = []
        self.card_of: dict[AnyNode, int] = {}
        self.nodes: dict[int, AnyNode] = {}  # The operations that have a card of their own.
        self.tensors: dict[int, Array] = {}  # The leaves and constants that are alive, by their cards.
        self.cards_of_tensor: dict[int, list[int]] = {}  # The same, by their ids.
        self.constants: dict[tuple[int, int | None], int] = {}
        self.inputs: dict[int, dict[str, tuple[int, int]]] = {}  # For each operation: parameter -> card and result.
        self.saved: dict[int, Sequence[Operand]] = {}
        self.add_nodes()
        for number, node in self.nodes.items():
            self.add_inputs(number, node)

    def add(self, card: Card, tensor: Array | None = None) -> int:
        number = len(self.cards)
        self.cards.append(card)
        if tensor is not None:
            self.tensors[number] = tensor
            self.cards_of_tensor.setdefault(id(tensor), []).append(number)
            self.learn(card.values.setdefault(0, Value()), tensor)
        return number

    def add_nodes(self) -> None:
        self.parts = fold(self.operations, self.notes.trouble() if self.notes else ())
        has_stopped = False
        for part in self.parts:
            if isinstance(part, Fold):
                self.card_of.update(dict.fromkeys(part.operations, self.add(self.fold_card(part, has_stopped))))
            else:
                self.card_of[part] = self.add(self.node_card(part, Card("operation", part.name())))
                self.nodes[self.card_of[part]] = part
                has_stopped |= self.cards[-1].stops_the_pass
        for leaf in leaves_to_read(self.parts, self.leaves, self.named):
            card = self.node_card(leaf, Card("leaf"))
            card.values[0] = Value(reading=card.step.saved[0].reading if card.step else None)
            self.card_of[leaf] = self.add(card, leaf.variable)
        if others := [leaf for leaf in self.leaves if leaf not in self.card_of]:
            card = Card("fold", counted(len(others), "more leaf", "more leaves"))
            card.about = "They are too many to read, so this does not open."
            self.card_of.update(dict.fromkeys(others, self.add(card)))

    def node_card(self, node: AnyNode, card: Card) -> Card:
        if self.notes:
            card.step, card.sends_first_nan = self.notes.step_of(node), self.notes.first_nan == key_of(node)
        card.has_run = card.step is not None
        if line := line_of(node):
            card.line, card.site = self.quoted(line), self.site_of(line)
        if isinstance(node, Node):
            card.freed_by = self.quoted(node.released_by.line if node.released_by else None)
            card.retains_grad = bool(node.tensor_hooks and node.tensor_hooks.retained)
        return card

    def fold_card(self, part: Fold, has_stopped: bool) -> Card:
        card = Card("fold", counted(len(part.operations), "operation"))
        card.about = "They are too many to read, so this does not open. Draw a tensor from among them to see them."
        if self.notes:
            card.has_run = not has_stopped if self.notes.is_dry else any(map(self.notes.step_of, part.operations))
        return card

    def add_inputs(self, number: int, node: AnyNode) -> None:
        """Find the card of each input, add cards for those that need no gradient, and note what was saved."""
        card, inputs = self.cards[number], self.inputs.setdefault(number, {})
        for position, (source, place) in enumerate(node.next_functions):
            if source is not None:
                inputs[input_name(node, position)] = self.card_of[source], place
                if self.cards[self.card_of[source]].kind != "fold":
                    self.value_at(End(source, place)).shape = shape_at(node, position)
        saved = card.step.saved if card.step else saved_by(node, self.values)
        self.saved[number] = saved if isinstance(node, Node) else self.as_ours(node, saved)
        card.is_freed = any(each.is_freed for each in saved)
        if isinstance(node, CopySlices):  # Its first edge leads to the whole base, not to the part that was written.
            inputs.pop("input", None)
        taken = notes_on(computing_node(node)).inputs if isinstance(node, Node) else ()
        for each in (*self.saved[number], *taken):
            self.place_operand(number, node, each)

    def as_ours(self, node: AnyNode, saved: Sequence[Operand]) -> list[Operand]:
        """What a node of PyTorch's saved, as tensorkit's would have it. PyTorch saves the 2 of `x * 2` as a tensor."""
        ours = [Operand(name, read(number)) for name, number in saved_numbers(node).items()]
        for each in saved:
            tensor, name = each.tensor and each.tensor(), our_name(node, each.name)
            numbers = each.reading.numbers if each.reading else None
            is_plain = numbers is not None and not numbers.shape and numbers.dtype.itemsize == 8
            has_no_card = name != "result" and name not in self.inputs[self.card_of[node]]
            is_number = is_plain and has_no_card and id(tensor) not in self.named
            ours.append(Operand(name, each.reading) if is_number else each._replace(name=name))
        return ours

    def place_operand(self, number: int, node: AnyNode, operand: Operand) -> None:
        inputs, tensor = self.inputs[number], operand.tensor() if operand.tensor else None
        if operand.name == "result" and not isinstance(node, CopySlices):
            inputs["result"] = number, 0
        elif operand.name not in inputs and operand.tensor is not None:
            if isinstance(tensor, Tensor) and tensor._alias_of:
                inputs[operand.name] = number, tensor._alias_of[1]
            elif tensor is not None and tensor.requires_grad:
                if found := self.find(tensor):
                    inputs[operand.name] = found[0]
            elif _is_an_input(node, operand, tensor is not None and id(tensor) in self.named):
                self.add_constant(inputs, operand, tensor)
        if operand.name not in inputs or self.cards[inputs[operand.name][0]].kind == "fold":
            return
        card, place = inputs[operand.name]
        if operand.reading and operand.name != "tensors":  # A custom Function's are several, under one name.
            value = self.cards[card].values.setdefault(place, Value())
            value.shape, value.reading, value.is_overwritten = operand.reading.shape, operand.reading, False
        elif operand.version != operand.version_now and card in self.tensors:
            self.cards[card].values[0].is_overwritten = not notes_on(node).inputs

    def add_constant(self, inputs: dict[str, tuple[int, int]], operand: Operand, tensor: Array | None) -> None:
        key = id(operand.tensor), operand.version  # A tensor has only one plain weak reference, which outlives it.
        if sum(self.cards[card].kind == "constant" for card, _ in inputs.values()) >= MOST_CONSTANTS:
            return
        if key not in self.constants:
            value = Value(shape=operand.reading.shape if operand.reading else None, reading=operand.reading)
            self.constants[key] = self.add(Card("constant", operand.name, {0: value}), tensor)
        inputs[operand.name] = self.constants[key], 0

    def value_at(self, end: End) -> Value:
        values = self.cards[self.card_of[end.node]].values
        if end.place not in values:
            known = notes_on(end.node).results.get(end.place)
            values[end.place] = Value(shape=known.shape if known else None, reading=known)
        return values[end.place]

    def add_root(self, root: Array, end: End | None) -> tuple[int, int]:
        if end is None:
            return self.add(Card("constant"), root), 0
        if self.cards[self.card_of[end.node]].kind != "fold":
            self.learn(self.value_at(end), root)
        return self.card_of[end.node], end.place

    def find(self, tensor: Array) -> list[tuple[int, int]]:
        """The cards that show this tensor."""
        end = end_of(tensor)
        if end is not None and end.node in self.card_of:
            return [(self.card_of[end.node], end.place)]
        return [(card, 0) for card in self.cards_of_tensor.get(id(tensor), ())]

    def learn(self, value: Value, tensor: Array) -> None:
        """Fill in from a live tensor whatever was not noted at the time."""
        value.shape, value.grad = tuple(tensor.shape), value.grad or self.grads.read_gradient(grad_of(tensor))
        value.reading = value.reading or self.values.read(tensor)


def line_of(node: AnyNode) -> Line | None:
    return node.line if isinstance(node, Node) else notes_on(node).line


def _is_an_input(node: AnyNode, operand: Operand, has_name: bool) -> bool:
    """A node may also save what it worked out along the way, such as the indices of a maximum."""
    kind = class_of(node)
    if kind is Op and not isinstance(node, Node):
        return has_name and operand.name != "tensors"
    return operand.name.startswith("input ") or (
        operand.name in kind.input_names and (has_name or operand.name not in ("indices", "values"))
    )
