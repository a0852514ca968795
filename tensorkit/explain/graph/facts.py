"""A graph as plain data. It holds no tensor and no node."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ..recording.replay.passes import Step
from ..recording.replay.readings import Reading

Source: TypeAlias = Literal["dry run", "recording", "remains", "no room", "no graph"]

SEVERAL = -1  # The place of a link that stands for several results.


@dataclass
class Value:
    """A leaf, a constant, or one result of an operation."""

    label: str = ""
    shape: tuple[int, ...] | None = None
    reading: Reading | None = None
    is_overwritten: bool = False  # Since a node saved it. So the reading is not what the forward pass had.
    is_recomputed: bool = False
    aliases: list[str] = field(default_factory=list)
    grad: Reading | None = None  # Its `.grad` now.
    uses: int = 0
    total: Reading | None = None  # The sum of the gradients that the pass sent to it.
    is_total_known: bool = False


@dataclass(frozen=True)
class Pin:
    """One value that a node saved."""

    label: str
    card: int | None
    reading: Reading | None
    version: int | None
    version_now: int | None
    overwritten_by: str

    @property
    def is_overwritten(self) -> bool:
        return self.version != self.version_now


class Site(NamedTuple):
    """Where in the learner's code an operation ran."""

    file: str
    number: int
    offset: int
    statement: str
    loop: str  # Such as "for t in range(12):", if the line is in one.


@dataclass(eq=False)
class Scope:
    """One call of a module."""

    name: str
    kind: str
    is_recorded: bool  # Otherwise it was inferred from the use of the module's parameters.
    outputs: list[tuple[int, int]] = field(default_factory=list)  # Cards, and which of their results.


@dataclass
class Card:
    """A fold stands for what was too much to read. A group and an outside card are found only on a page."""

    kind: Literal["operation", "leaf", "constant", "fold", "group", "outside"]
    name: str = ""  # The name of the grad_fn, or what a fold or a group holds.
    values: dict[int, Value] = field(default_factory=dict)
    title: str = ""  # Such as "h = w * x".
    line: str = ""
    site: Site | None = None
    scopes: tuple[Scope, ...] = ()  # The outermost comes first.
    is_minor: bool = False  # A module's parameter or buffer, or an input with no name. A closed group may hide it.
    about: str = ""  # A sentence on what a fold or a group holds.
    inside: list["Card"] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    is_freed: bool = False
    freed_by: str = ""
    retains_grad: bool = False
    step: Step | None = None
    has_run: bool = False  # In the pass that is shown. A fold has no step to say so.
    sends_first_nan: bool = False

    @property
    def label(self) -> str:
        """Its result or, if it has several or is no tensor, the node."""
        return next(iter(self.values.values())).label if len(self.values) == 1 else self.name

    @property
    def contents(self) -> list["Card"]:
        """The card itself, or what the group holds."""
        return self.inside or [self]

    @property
    def stops_the_pass(self) -> bool:
        return self.step is not None and not self.step.finished


@dataclass(frozen=True)
class Link:
    """The card `user` took result `place` of the card `source` as an input."""

    source: int
    user: int
    place: int = 0
    uses: int = 1  # A link to or from a fold or a group may stand for many.
    formula: str = ""  # Such as "grad(h) * x", or words.
    worked: str = ""  # Such as "16 * 3".
    sent: Reading | None = None
    fitted: Reading | None = None
    is_known: bool = False  # If so, and `sent` is None, then no gradient was sent.
    joins_old_graph: bool = False  # An earlier pass has been through `source`, but not through `user`.


class Start(NamedTuple):
    """Where a gradient enters the picture: at a root, or from `uses` operations that are outside a group."""

    card: int
    place: int
    seed: Reading | None = None
    uses: int = 0
    is_known: bool = True


@dataclass(frozen=True)
class Graph:
    """The operations, folds and groups come first among the cards, in the order of the backward pass."""

    cards: list[Card]
    links: list[Link]
    starts: list[Start]
    source: Source
    operation_count: int
    leaf_count: int
    is_cut_short: bool = False
    may_hide_hooks: bool = False  # PyTorch does not tell of the hooks on a computed tensor.
    notices: tuple[str, ...] = ()
    within: Card | None = None  # The group whose inside this is.

    @property
    def has_steps(self) -> bool:
        return self.source in ("dry run", "recording")

    def all_cards(self) -> list[Card]:
        return [each for card in self.cards for each in card.contents]

    def label(self, number: int, place: int) -> str:
        card = self.cards[number]
        if place in card.values:
            return card.values[place].label
        return f"the {card.name}" if not card.values else f"the results of {card.title if card.inside else card.name}"

    def devices(self) -> set[str]:
        """Where the values and gradients that are known were read."""
        values = [value.reading for card in self.cards for value in card.values.values()]
        return {reading.device for reading in (*values, *(link.sent for link in self.links)) if reading}
