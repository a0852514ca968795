"""What a trace is made of: steps, each of which may hold the steps of the calls that it made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .evidence import Kind
from .failures import NumberRow
from .scenes import Scene


@dataclass(frozen=True)
class Listing:
    """The source of a function. `place` is its cell or its file, in which `lines` begin at line `first`."""

    place: str
    first: int
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Step:
    """One statement, one iteration of a loop's heading, or the start of a call. `line` counts from 1."""

    line: int
    kind: Kind
    reason: str
    is_lost: bool = False  # Whether it wrote into a temporary that was then thrown away.
    has_raised: bool = False
    skipped: int = 0  # If not 0, the step stands for this many that ran unrecorded.
    function: str = ""  # Such as "Net.forward", for a step inside a call.
    inner: tuple["Step", ...] = field(default=(), repr=False)  # The steps of the learner's functions that it called.
    _lines: range = field(default=range(0), repr=False, compare=False)
    _scene: Scene = field(default=Scene(), repr=False, compare=False)
    _rows: tuple[NumberRow, ...] = field(default=(), repr=False, compare=False)
    _written: tuple[int, ...] = field(default=(), repr=False, compare=False)  # Buffers.
    _code: str = field(default="", repr=False, compare=False)
    _listing: Listing | None = field(default=None, repr=False, compare=False)
    _came_from_inside: bool = field(default=False, repr=False, compare=False)  # Of the exception that it raised.
    _opens: str = field(default="", repr=False, compare=False)  # "call" or "resume", for the first step of either.

    def __str__(self) -> str:
        return f"line {self.line}, {self.kind}: {self.reason}"


def all_inside(steps: Sequence[Step]) -> Iterator[Step]:
    """These steps and those inside them, in the order in which they ended."""
    for step in steps:
        yield from all_inside(step.inner)
        yield step


def where_it_raised(step: Step) -> Step:
    """The innermost step of those that an exception passed through."""
    while step._came_from_inside and (failed := [each for each in step.inner if each.has_raised]):
        step = failed[-1]
    return step
