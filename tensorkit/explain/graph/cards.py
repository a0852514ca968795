"""A card for each node that is drawn, with its inputs and what it saved."""

from collections import Counter
from collections.abc import Sequence

from ...core.graph import Node
from ...core.in_place import CopySlices
from ...core.tensor import Tensor
from ..inspect.autograd_state import grad_of, version_of
from ..inspect.footprints import Array
from ..inspect.naming import Names
from ..recording import recorder
from ..recording.passes import Operand, Pass, computing_node, op_of
from ..recording.readings import read
from ..wording import counted
from . import readers
from .facts import Card, Value
from .folding import Fold, fold, leaves_to_draw
from .origins import quoted
from .readers import AnyNode, End

MOST_CONSTANTS = 3  # For one operation.
MOST_PARALLEL_LINKS = 4


class Survey:
    """The cards of a live graph, and the nodes and tensors behind them. It must not outlive the drawing."""

    def __init__(
        self, operations: list[AnyNode], leaves: list[AnyNode], names: Names, notes: Pass | None, limit: int
    ) -> None:
        self.operations, self.leaves, self.names, self.notes, self.limit = operations, leaves, names, notes, limit
        self.named = {id(tensor) for _, tensor in names}
        self.cards: list[Card] = []
        self.card_of: dict[AnyNode, int] = {}
        self.drawn: dict[int, AnyNode] = {}  # The operations that have a card of their own.
        self.tensors: list[tuple[Array, int]] = []  # The leaves and constants that are alive, with their cards.
        self.constants: dict[tuple[int, int | None], int] = {}
        self.inputs: dict[int, dict[str, tuple[int, int]]] = {}  # For each operation: parameter -> card and result.
        self.saved: dict[int, Sequence[Operand]] = {}
        self.add_nodes()
        for number, node in self.drawn.items():
            self.add_inputs(number, node)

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
            name = counted(len(others), "more leaf", "more leaves")
            self.card_of.update(dict.fromkeys(others, self.add(Card("fold", name))))

    def add_node(self, node: AnyNode, card: Card) -> int:
        card.step = self.notes.step_of(node) if self.notes else None
        card.has_run = card.step is not None
        if isinstance(node, Node):
            card.line = quoted(node.line)
            card.freed_by = quoted(node.released_by.line if node.released_by else None)
            card.retains_grad = bool(node.tensor_hooks and node.tensor_hooks.retained)
        self.card_of[node] = self.add(card)
        return self.card_of[node]

    def fold_card(self, part: Fold, has_stopped: bool) -> Card:
        kinds = Counter(
            node.name() if isinstance(node, Node) else type(node).__name__ for node in part.operations
        ).most_common()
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
        taken = recorder.recorded_inputs(computing_node(node)) if isinstance(node, Node) else ()
        for each in (*self.saved[number], *taken):
            self.place_operand(number, node, each)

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
            known = recorder.recorded_result(end.node, end.place) if isinstance(end.node, Node) else None
            values[end.place] = Value(shape=known and known.shape, reading=known)
        return values[end.place]

    def add_root(self, root: Array, end: End | None) -> tuple[int, int]:
        if end is None:
            card = self.add(Card("leaf" if root.requires_grad else "constant", values={0: _value_of(root)}))
            self.tensors.append((root, card))
            return card, 0
        if self.cards[self.card_of[end.node]].kind != "fold":
            learn(self.value_at(end), root)
        return self.card_of[end.node], end.place

    def find(self, tensor: Array) -> list[tuple[int, int]]:
        """The cards that show this tensor."""
        end = readers.end_of(tensor)
        if end is not None and end.node in self.card_of:
            return [(self.card_of[end.node], end.place)]
        return [(card, 0) for each, card in self.tensors if each is tensor]


def _parameter(node: AnyNode, position: int) -> str:
    """The name of the input on this edge."""
    if not isinstance(node, Node):
        return f"edge {position}"
    differentiable = op_of(node).differentiable
    return recorder.input_name(node, differentiable[position] if differentiable else position)


def _is_an_input(node: AnyNode, operand: Operand, has_name: bool) -> bool:
    """A node may also save what it worked out along the way, such as the indices of a maximum."""
    if not isinstance(node, Node):
        return has_name
    return operand.name.startswith("input ") or (
        operand.name in op_of(node).input_names and (has_name or operand.name not in ("indices", "values"))
    )


def _value_of(tensor: Array) -> Value:
    learn(value := Value(), tensor)
    return value


def learn(value: Value, tensor: Array) -> None:
    """Fill in from a live tensor whatever was not noted at the time."""
    grad = grad_of(tensor)
    value.shape, value.grad = tuple(tensor.shape), None if grad is None else read(grad)
    if value.reading is None:
        value.reading, value.may_differ = read(tensor), bool(version_of(tensor))
