"""A graph as plain data. It holds no tensor and no node."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ..recording.passes import Step
from ..recording.readings import Reading

Source: TypeAlias = Literal["dry run", "recording", "remains", "no room", "PyTorch", "no graph"]


@dataclass
class Value:
    """A leaf, a constant, or one result of an operation."""

    label: str = ""
    shape: tuple[int, ...] | None = None
    reading: Reading | None = None
    may_differ: bool = False  # It was read just now, after a write that may have followed the forward pass.
    aliases: list[str] = field(default_factory=list)
    grad: Reading | None = None  # Its `.grad` now.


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


@dataclass
class Card:
    kind: Literal["operation", "leaf", "constant", "fold"]
    name: str = ""  # The name of the grad_fn, or what a fold holds.
    values: dict[int, Value] = field(default_factory=dict)
    title: str = ""  # Such as "h = w * x".
    line: str = ""
    contents: str = ""  # The commonest operations in a fold.
    pins: list[Pin] = field(default_factory=list)
    is_freed: bool = False
    freed_by: str = ""
    retains_grad: bool = False
    step: Step | None = None
    has_run: bool = False  # In the pass that is shown. A fold has no step to say so.

    @property
    def label(self) -> str:
        return ", ".join(value.label for value in self.values.values()) or self.name


@dataclass(frozen=True)
class Link:
    """The card `user` took result `place` of the card `source` as an input."""

    source: int
    user: int
    place: int = 0
    uses: int = 1  # A link to or from a fold stands for many.
    formula: str = ""  # Such as "grad(h) * x", or words.
    worked: str = ""  # Such as "16 * 3".
    sent: Reading | None = None
    fitted: Reading | None = None
    joins_old_graph: bool = False  # An earlier pass has been through `source`, but not through `user`.


@dataclass(frozen=True)
class Graph:
    """The operations and folds come first among the cards, in the order of the backward pass."""

    cards: list[Card]
    links: list[Link]
    roots: list[tuple[int, int]]  # A card, and which of its results.
    seeds: list[Reading | None]
    source: Source
    operation_count: int
    leaf_count: int
    first_nan: int | None
    is_cut_short: bool
    notices: list[str]

    def devices(self) -> set[str]:
        """Where the values and gradients that are known were read."""
        values = [value.reading for card in self.cards for value in card.values.values()]
        return {reading.device for reading in (*values, *(link.sent for link in self.links)) if reading}
