"""Reading a live graph, and its backward pass, into the plain data of graph_facts.py."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .._tensor import Tensor
from ..autograd.history import CopySlices, edge_to
from ..autograd.node import Edge, Node
from ..devices.gpu import OutOfMemoryError
from . import formulas, recording
from . import graph_readers as readers
from .dry_run import dry_run
from .folding import Fold, fold, leaves_to_draw
from .footprints import Array
from .graph_facts import Card, Graph, Link, Pin, Source, Value
from .graph_readers import AnyNode, End
from .naming import Origin, named_tensors, origin_of, quoted
from .passes import Operand, Pass, worker
from .readings import read
from .transfers import uncounted
from .wording import counted, listed

MOST_CONSTANTS = 3  # For one operation.
MOST_PARALLEL_LINKS = 4
LONGEST_NAME = 60
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def describe_graph(
    roots: Sequence[Array],
    names: Mapping[str, Array] = {},
    scope: Mapping[str, object] = {},
    gradient: Array | None = None,
    limit: int = 40,
) -> Graph:
    """The graph behind `roots`, which are tensors of one library. `names` come before the variables of `scope`."""
    return _Survey(roots, [*names.items(), *named_tensors(scope)], gradient, limit).graph(names)


class _Survey:
    def __init__(self, roots: Sequence[Array], names: list[tuple[str, Array]], gradient: Array | None, limit: int):
        self.roots, self.names, self.limit = roots, names, limit
        # A leaf keeps its node only while something holds the edge to it.
        self.edges = [edge for root in roots if isinstance(root, Tensor) and (edge := edge_to(root))]
        self.ends = [readers.end_of_root(root) for root in roots]
        self.operations, self.leaves = readers.backward_order([end.node for end in self.ends if end])
        self.named = {id(tensor) for _, tensor in names}
        self.notices: list[str] = []
        self.had_no_room = False
        self.notes = self.find_pass(gradient)

        self.cards: list[Card] = []
        self.card_of: dict[AnyNode, int] = {}
        self.drawn: dict[int, AnyNode] = {}  # The operations that have a card of their own.
        self.tensors: list[tuple[Array, int]] = []  # The leaves and constants that are alive, with their cards.
        self.constants: dict[tuple[int, int | None], int] = {}
        self.inputs: dict[int, dict[str, tuple[int, int]]] = {}  # For each operation: parameter -> card and result.
        self.saved: dict[int, Sequence[Operand]] = {}

    # The pass

    def find_pass(self, gradient: Array | None) -> Pass | None:
        edges, tracked = self.edges, [root for root, end in zip(self.roots, self.ends, strict=True) if end]
        can_run = bool(edges) and not any(edge.node.spent_by for edge in edges)
        if gradient is not None and not can_run:
            raise ValueError(
                "gradient= starts a dry run, which needs a tensorkit graph that backward() has not used up."
            )
        notes = recording.recorded_pass(edges) if edges and gradient is None else None
        if edges and self.outlasted_recording(edges[0], notes):
            self.notices.append(
                f"The recording was full after {recording.MOST_NOTES:,} operations and steps. "
                "To see one turn of a long loop, put `with explain.record():` around that turn alone."
            )
        if notes or not can_run:
            return notes
        for root in tracked:
            if gradient is None and root.numel() != 1:
                self.notices.append(
                    f"backward() needs a gradient= for a tensor of shape {tuple(root.shape)}. "
                    "The dry run uses ones, which is what .sum().backward() would do."
                )
        try:
            with uncounted():
                return self.rehearse(tracked, gradient)
        except OutOfMemoryError:
            self.had_no_room = True
            return None

    def rehearse(self, roots: Sequence[Array], gradient: Array | None) -> Pass:
        one = [root.new_ones(()).expand(root.shape) if gradient is None else gradient.detach() for root in roots]
        parts = fold(self.operations, self.limit)
        return dry_run(self.edges, [*one], [*parts, *leaves_to_draw(parts, self.leaves, self.named, self.limit)])

    def outlasted_recording(self, root: Edge, notes: Pass | None) -> bool:
        if notes:
            return notes.cut_short
        return root.node.spent_by is not None and recording.was_missed(root.node.spent_by.sequence_number)

    # The cards

    def graph(self, given_names: Mapping[str, Array]) -> Graph:
        self.add_nodes()
        for number, node in self.drawn.items():
            self.add_inputs(number, node)
        roots = [self.add_root(root, end) for root, end in zip(self.roots, self.ends, strict=True)]
        self.name_values(given_names)
        links = [link for number, node in self.drawn.items() for link in self.links_of(number, node)]
        for number in self.drawn:
            tensors = [each for each in self.saved[number] if each.tensor or not each.reading]
            pins = [self.pin(number, each) for each in tensors or self.saved[number]]
            self.cards[number].pins = list({(pin.label, pin.version): pin for pin in pins}.values())
        cut = [
            self.cards[card].label for (card, _), root in zip(roots, self.roots, strict=True) if not root.requires_grad
        ]
        if 0 < len(cut) < len(roots):
            self.notices.append(f"There is no graph behind {listed(cut)}.")
        first_nan = self.notes and self.notes.first_nan and self.notes.first_nan()
        return Graph(
            cards=self.cards,
            links=links + self.links_of_folds(),
            roots=[root for root, end in zip(roots, self.ends, strict=True) if end] or roots,
            seeds=list(self.notes.seeds) if self.notes else [],
            source=self.source(),
            operation_count=len(self.operations),
            leaf_count=sum(card.kind == "leaf" for card in self.cards) if not any(self.ends) else len(self.leaves),
            first_nan=self.card_of.get(first_nan),
            is_cut_short=bool(self.notes and self.notes.cut_short),
            notices=list(dict.fromkeys(self.notices)),
        )

    def source(self) -> Source:
        if self.notes:
            return "dry run" if self.notes.is_dry else "recording"
        if self.had_no_room:
            return "no room"
        if not any(root.requires_grad for root in self.roots):
            return "no graph"
        return "remains" if isinstance(self.roots[0], Tensor) else "PyTorch"

    def add(self, card: Card) -> int:
        self.cards.append(card)
        return len(self.cards) - 1

    def add_nodes(self) -> None:
        overwritten = filter(readers.has_overwritten_value, self.operations)
        self.parts = fold(
            self.operations, self.limit, self.notes.trouble() if self.notes else [next(overwritten, None)]
        )
        has_stopped = False
        for part in self.parts:
            if isinstance(part, Fold):
                self.card_of.update(dict.fromkeys(part.operations, self.add(self.fold_card(part, has_stopped))))
            else:
                self.drawn[self.add_node(part, Card("operation", part.name()))] = part
                has_stopped |= bool((step := self.cards[-1].step) and not step.finished)
        for leaf in leaves_to_draw(self.parts, self.leaves, self.named, self.limit):
            card = Card("leaf", values={0: _value_of(leaf.variable)})
            self.tensors.append((leaf.variable, self.add_node(leaf, card)))
        if others := [leaf for leaf in self.leaves if leaf not in self.card_of]:
            name = f"{len(others):,} more {'leaf' if len(others) == 1 else 'leaves'}"
            self.card_of.update(dict.fromkeys(others, self.add(Card("fold", name))))

    def add_node(self, node: AnyNode, card: Card) -> int:
        card.step = self.notes.step_of(node) if self.notes else None
        card.has_run = card.step is not None
        if isinstance(node, Node):
            card.line = quoted(node.line)
            card.freed_by = quoted(node.spent_by.line if node.spent_by else None)
            card.retains_grad = bool(node.retainers)
        self.card_of[node] = self.add(card)
        return self.card_of[node]

    def fold_card(self, part: Fold, has_stopped: bool) -> Card:
        kinds = Counter(type(node).__name__ for node in part.operations).most_common()
        card = Card("fold", counted(len(part.operations), "operation"))
        card.contents = ", ".join([f"{count:,} {name}" for name, count in kinds[:3]] + ["…"] * (len(kinds) > 3))
        if self.notes:
            card.has_run = not has_stopped if self.notes.is_dry else any(map(self.notes.step_of, part.operations))
        return card

    def add_inputs(self, number: int, node: AnyNode) -> None:
        """Find the card of each input, add cards for those that need no gradient, and note what was saved."""
        card, inputs = self.cards[number], self.inputs.setdefault(number, {})
        for position, (source, place) in enumerate(node.next_functions):
            if source is None:
                continue
            if is_drawn := self.cards[self.card_of[source]].kind != "fold":
                self.value_at(End(source, place)).shape = readers.shape_at(node, position)
            if is_drawn or position < MOST_PARALLEL_LINKS:
                inputs[_parameter(node, position)] = self.card_of[source], place
        if card.step and not card.step.was_freed:
            self.saved[number] = card.step.saved
        else:
            self.saved[number], card.is_freed = readers.what_it_saved(node)
        if isinstance(node, CopySlices):  # Its first edge leads to the whole base, not to the part that was written.
            inputs.pop("input", None)
        taken = recording.recorded_inputs(worker(node)) if isinstance(node, Node) else ()
        for each in (*self.saved[number], *taken):
            self.place_operand(number, node, each)

    def place_operand(self, number: int, node: AnyNode, operand: Operand) -> None:
        inputs, tensor = self.inputs[number], operand.tensor() if operand.tensor else None
        if operand.name == "result" and not isinstance(node, CopySlices):
            inputs["result"] = number, 0
        elif operand.name not in inputs and operand.tensor is not None:
            if isinstance(tensor, Tensor) and tensor._stands_for:
                inputs[operand.name] = number, tensor._stands_for[1]
            elif tensor is not None and tensor.requires_grad:
                if found := self.find(tensor):
                    inputs[operand.name] = found[0]
            elif _is_an_input(node, operand, tensor is not None and id(tensor) in self.named):
                self.add_constant(inputs, operand, tensor)
        if operand.name in inputs and operand.reading and self.cards[inputs[operand.name][0]].kind != "fold":
            card, place = inputs[operand.name]
            value = self.cards[card].values.setdefault(place, Value())
            value.shape, value.reading, value.may_differ = operand.reading.shape, operand.reading, False

    def add_constant(self, inputs: dict[str, tuple[int, int]], operand: Operand, tensor: Array | None) -> None:
        key = id(operand.tensor), operand.version  # A tensor has only one plain weak reference, which outlives it.
        if sum(self.cards[card].kind == "constant" for card, _ in inputs.values()) >= MOST_CONSTANTS:
            return
        if key not in self.constants:
            self.constants[key] = self.add(
                Card("constant", values={0: Value() if tensor is None else _value_of(tensor)})
            )
            self.tensors += [] if tensor is None else [(tensor, self.constants[key])]
        inputs[operand.name] = self.constants[key], 0

    def value_at(self, end: End) -> Value:
        values = self.cards[self.card_of[end.node]].values
        if end.place not in values:
            known = recording.recorded_result(end.node, end.place) if isinstance(end.node, Node) else None
            values[end.place] = Value(shape=known and known.shape, reading=known)
        return values[end.place]

    def add_root(self, root: Array, end: End | None) -> tuple[int, int]:
        if end is None:
            card = self.add(Card("leaf" if root.requires_grad else "constant", values={0: _value_of(root)}))
            self.tensors.append((root, card))
            return card, 0
        if self.cards[self.card_of[end.node]].kind != "fold":
            _learn(self.value_at(end), root)
        return self.card_of[end.node], end.place

    def find(self, tensor: Array) -> list[tuple[int, int]]:
        """The cards that show this tensor."""
        end = readers.end_of(tensor)
        if end is not None and end.node in self.card_of:
            return [(self.card_of[end.node], end.place)]
        return [(card, 0) for each, card in self.tensors if each is tensor]

    # Names

    def name_values(self, given: Mapping[str, Array]) -> None:
        for name, tensor in self.names:
            for card, place in self.find(tensor):
                if self.cards[card].kind != "fold":
                    value = self.cards[card].values.setdefault(place, Value())
                    _learn(value, tensor)
                    if not value.label:
                        value.label = _clipped(name)
                    elif _clipped(name) not in (value.label, *value.aliases):
                        value.aliases.append(_clipped(name))
        if absent := [name for name, tensor in given.items() if not self.find(tensor)]:
            self.notices.append(f"No drawn edge leads to {listed(absent)}.")
        origins = {number: self.origin(node) for number, node in self.drawn.items()}
        self.label_the_rest(origins)
        for number, each in enumerate(self.cards):
            each.title = _title(each.label, origins.get(number, Origin()))

    def origin(self, node: AnyNode) -> Origin:
        """One call can make several nodes, as `2 / w` does. Its code and its variable belong to the last."""
        if not isinstance(node, Node) or node.line is None:
            return Origin()
        origin = origin_of(node.line)
        if isinstance(node, CopySlices):
            return Origin(origin.code)
        for user in self.users(node):
            is_next_turn = origin.is_operator and type(user) is type(node)
            if user.line == node.line and not is_next_turn:
                return Origin()
        return origin if node.result_count == 1 else origin._replace(assigned_to="")

    def users(self, node: Node) -> Iterator[Node]:
        for part in self.parts:
            for user in part.operations[-8:] if isinstance(part, Fold) else [part]:
                if node in readers.inputs_of(user):
                    yield user

    def label_the_rest(self, origins: Mapping[int, Origin]) -> None:
        """A variable's earlier values become y₁, y₂ and so on. A value that never had a name gets a number."""
        oldest_first = [*range(len(self.parts), len(self.cards)), *reversed(range(len(self.parts)))]
        by_name: dict[str, list[Value]] = {}
        for number in oldest_first:
            card = self.cards[number]
            if card.kind == "operation" and not card.values:  # Only a fold uses it.
                self.value_at(End(self.drawn[number], 0))
            card.values = dict(sorted(card.values.items()))
            for value in card.values.values():
                by_name.setdefault(value.label or origins.get(number, Origin()).assigned_to, []).append(value)
        for count, value in enumerate(by_name.pop("", []), 1):
            value.label = f"#{count}"
        for name, values in by_name.items():
            holder = next((value for value in reversed(values) if value.label), values[0] if len(values) == 1 else None)
            for count, value in enumerate(values, 1):
                value.label = name if value is holder else name + str(count).translate(_SUBSCRIPTS)

    def label_of(self, number: int, parameter: str) -> str:
        card, place = self.inputs[number].get(parameter, (None, 0))
        if card is not None and place in self.cards[card].values:
            return self.cards[card].values[place].label
        saved = next((each for each in self.saved[number] if each.name == parameter), None)
        if saved and saved.tensor is None and saved.reading:
            return str(saved.reading)
        tensor = saved and saved.tensor and saved.tensor()
        return next((name for name, each in self.names if each is tensor), parameter)

    def pin(self, number: int, saved: Operand) -> Pin:
        card = self.inputs[number].get(saved.name, (None, 0))[0]
        label = self.label_of(number, saved.name)
        label = "an input" if label == saved.name and label in ("input", "other", "self") and card is None else label
        return Pin(label, card, saved.reading, saved.version, saved.version_now, quoted(saved.overwritten_by))

    # The links

    def links_of(self, number: int, node: AnyNode) -> Iterator[Link]:
        step = self.cards[number].step
        uses = Counter(map(self.card_of.get, readers.inputs_of(node)))
        for position, pair in enumerate(node.next_functions):
            if (source := self.card_of.get(pair[0])) is None or source not in uses:
                continue
            end = End(*pair)
            if uses[source] > (1 if self.cards[source].kind == "fold" else MOST_PARALLEL_LINKS):
                yield Link(source, number, end.place, uses.pop(source))
                continue
            has_sent = step is not None and position < len(step.sent)
            sent, fitted = (step.sent[position], step.fitted[position]) if step and has_sent else (None, None)
            joins = isinstance(node, Node) and not node.spent_by and bool(end.node.spent_by)
            joins = joins and node.sequence_number > end.node.spent_by.sequence_number
            yield Link(source, number, end.place, 1, *self.formula(number, node, position), sent, fitted, joins)
        for source in dict.fromkeys(card for card, _ in self.inputs[number].values()):
            if self.cards[source].kind == "constant":
                yield Link(source, number)

    def formula(self, number: int, node: AnyNode, position: int) -> tuple[str, str]:
        """The derivative on one edge with the learner's names, and then with numbers if they are few and known."""
        card = self.cards[number]
        if not isinstance(node, Node) or card.step is None:
            return "", ""
        grad = f"grad({card.label})"
        if isinstance(node, CopySlices):
            words = f"grad, with the written part sent through {node.write.name()}" if position == 0 else ""
            return words.replace("grad", grad, 1), ""
        if (expression := formulas.formula(node, position)) is None:
            words = formulas.in_words(node) or ""
            return " ".join(grad if word == "grad" else word for word in words.split()), ""
        saved = card.step.saved
        numbers = {each.name: each.reading.first[0] for each in saved if each.tensor is None and each.reading}
        expression = formulas.for_numbers(expression, numbers)
        readings = {"grad": card.step.arrived[0], **{each.name: each.reading for each in saved}}
        needed = {name: readings.get(name) for name in formulas.names_in(expression)}
        named = formulas.filled(expression, {name: self.label_of(number, name) for name in needed} | {"grad": grad})
        if not all(each and each.is_whole for each in needed.values()):
            return named, ""
        return named, formulas.filled(expression, {name: str(each) for name, each in needed.items()})

    def links_of_folds(self) -> list[Link]:
        links = []
        for number, part in enumerate(self.parts):
            if isinstance(part, Fold):
                card_of = self.card_of
                uses = Counter(card_of[each] for node in part.operations for each in readers.inputs_of(node))
                for source, count in uses.items():
                    if source != number:
                        links.append(Link(source, number, next(iter(self.cards[source].values), 0), count))
        return links


def _title(label: str, origin: Origin) -> str:
    """Such as "h = w * x", "total₂ += loss" or "base after row.sin_()"."""
    code, target = _clipped(origin.code), origin.assigned_to
    if origin.is_expression or not code:
        return f"{label} = {code}" if code else label
    if target and code.startswith(target) and label.startswith(target):
        return label + code.removeprefix(target)
    return f"{label} after {code}"


def _clipped(words: str) -> str:
    return words if len(words) <= LONGEST_NAME else f"{words[: LONGEST_NAME - 13]}…{words[-12:]}"


def _parameter(node: AnyNode, position: int) -> str:
    """The name of the input on this edge."""
    if not isinstance(node, Node):
        return f"edge {position}"
    actor = worker(node)
    return recording.input_name(actor, actor.differentiable[position] if actor.differentiable else position)


def _is_an_input(node: AnyNode, operand: Operand, has_name: bool) -> bool:
    """A node may also save what it worked out along the way, such as the indices of a maximum."""
    if not isinstance(node, Node):
        return has_name
    return operand.name.startswith("input ") or (
        operand.name in worker(node).input_names and (has_name or operand.name not in ("indices", "values"))
    )


def _value_of(tensor: Array) -> Value:
    _learn(value := Value(), tensor)
    return value


def _learn(value: Value, tensor: Array) -> None:
    """Fill in from a live tensor whatever was not noted at the time."""
    grad = readers.grad_of(tensor)
    value.shape, value.grad = tuple(tensor.shape), None if grad is None else read(grad)
    if value.reading is None:
        value.reading, value.may_differ = read(tensor), bool(readers.version_of(tensor))
