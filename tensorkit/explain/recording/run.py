"""What a training program did, as plain data of bounded size. It is the same for tensorkit and for PyTorch.

Operations, module calls and updates are kept only for the stretches of the run that were watched closely: the
*windows*. Losses and learning rates are followed all the way. Nothing here holds a tensor.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...hints import Shape
from .layers.progress import Progress
from .places import NOWHERE, Place
from .series import Series

AnyEvent = TypeVar("AnyEvent", bound="Event")

# Things


@dataclass(eq=False, repr=False)
class Layer:
    """A module."""

    kind: str
    is_builtin: bool
    made_at: Place | None = None  # None if it was made before the recording began.
    name: str = ""  # Its attribute in its parent, or else its variable.
    parent: Layer | None = None
    attributes: dict[str, Place] = field(default_factory=dict)  # Where each was last assigned.
    settings: dict[str, Any] = field(default_factory=dict)  # Such as batch_first.
    switched: ModeSwitch | None = None  # The latest.
    is_copy: bool = False  # Then `made_at` is its original's.

    @property
    def lineage(self) -> list[Layer]:
        """Itself, its parent, and so on."""
        found = [self]
        while found[-1].parent and found[-1].parent not in found:
            found.append(found[-1].parent)
        return found

    @property
    def path(self) -> str:
        return ".".join(each.name or each.kind for each in reversed(self.lineage))


@dataclass(eq=False, repr=False)
class Parameter:
    """An nn.Parameter, or any other leaf that requires grad."""

    shape: Shape
    is_nn_parameter: bool
    made: Operation | None  # None if that was not seen.
    requires_grad: bool = True
    name: str = ""
    layer: Layer | None = None  # The one that has it registered.
    hidden_in: Hiding | None = None
    uses: list[Operation] = field(default_factory=list)
    writes: list[Operation] = field(default_factory=list)
    first_values: tuple[float, ...] = ()  # A sample, from before its first backward pass.
    last_values: tuple[float, ...] = ()
    changed_at: list[int] = field(default_factory=list)  # The passes by which it was seen to have changed.
    has_had_gradient: bool = False
    is_reached: bool = False  # By a watched backward pass, so its gradient is not one left from before the run.
    is_differentiated: bool = False  # It was an input of autograd.grad.
    was_loaded: bool = False
    was_assigned: bool = False  # It is one of the new ones that `load_state_dict(assign=True)` makes.
    has_equal_units: bool = False  # When last seen: all its rows were alike, or all its columns.

    @property
    def path(self) -> str:
        name = self.name or f"the tensor of shape {self.shape}"
        return f"{self.layer.path}.{name}" if self.layer else name

    @property
    def made_at(self) -> Place | None:
        if self.made:
            return self.made.place
        return self.layer.made_at if self.layer else None

    @property
    def has_moved(self) -> bool:
        return repr(self.first_values) != repr(self.last_values)  # As text, so that a nan equals a nan.


@dataclass
class Hiding:
    """A module's attribute that holds a parameter where `parameters()` does not look."""

    layer: Layer
    attribute: str
    container: str  # "list", "dict" and so on, or "Tensor" for a tensor that is no nn.Parameter.


@dataclass(eq=False, repr=False)
class Memory:
    """A storage. A tensor and its views have the same one."""

    parameter: Parameter | None = None
    gradient_of: Parameter | None = None
    writes: list[Operation] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Value:
    """What one tensor held between two writes."""

    shape: Shape
    dtype: str
    requires_grad: bool
    memory: Memory
    low: float = 0.0  # Both are nan if any element is.
    high: float = 0.0
    source: Operation | None = None  # None for a parameter, and for what came from outside the window.
    parameter: Parameter | None = None
    is_learned: bool = False  # It was computed from a leaf that requires grad, whether or not the graph was kept.
    is_from_gradient: bool = False
    uses: list[Operation] = field(default_factory=list)

    @property
    def made_with(self) -> str:
        return self.source.name if self.source else ""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    @property
    def has_nan(self) -> bool:
        return math.isnan(self.high)

    @property
    def largest(self) -> float:
        return max(abs(self.low), abs(self.high))


@dataclass(eq=False, repr=False)
class Optimizer:
    kind: str
    made: Event | None = None
    parameters: set[Parameter] = field(default_factory=set)
    steps: int = 0
    rates: Series = field(default_factory=Series)  # The highest of its groups', at each step.
    schedule: Schedule | None = None


@dataclass(eq=False)
class Schedule:
    kind: str
    made_at: Place | None = None
    stepped_at: Place | None = None
    steps: int = 0
    bests: set[float] = field(default_factory=set)  # The first two that a ReduceLROnPlateau has had.


# Events


@dataclass(eq=False, repr=False, kw_only=True)
class Event:
    time: int  # A later event has a higher one.
    stack: tuple[Place, ...]  # The learner's running lines, the innermost first.
    passes: int  # How many backward passes came before it.
    updates: int
    window: int

    @property
    def place(self) -> Place:
        return self.stack[0] if self.stack else NOWHERE


@dataclass(eq=False, repr=False, kw_only=True)
class Operation(Event):
    """A call of a function, method or operator. A recurrent or attention layer counts as one."""

    name: str
    args: tuple[Any, ...]  # With a Value in place of each tensor.
    kwargs: dict[str, Any]
    inputs: list[Value]
    call: ModuleCall | None
    grad_enabled: bool
    outputs: list[Value] = field(default_factory=list)
    is_write: bool = False
    error: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # What measurements.py finds for this kind of operation.

    def argument(self, position: int, name: str, default: Any = None) -> Any:
        return self.args[position] if position < len(self.args) else self.kwargs.get(name, default)


@dataclass(eq=False, repr=False, kw_only=True)
class ModuleCall(Event):
    layer: Layer
    parent: ModuleCall | None
    training: bool
    grad_enabled: bool
    switched: ModeSwitch | None  # What put the module in its mode.
    inputs: list[Value]
    outputs: list[Value] = field(default_factory=list)

    @property
    def outermost(self) -> ModuleCall:
        return self.parent.outermost if self.parent else self


@dataclass(eq=False, repr=False, kw_only=True)
class ModeSwitch(Event):
    layer: Layer  # The one on which the learner called train() or eval().
    training: bool


@dataclass
class Gradient:
    """The root mean square of a `.grad` on either side of a backward pass. Before it, that may have been None."""

    before: float | None
    after: float


@dataclass(eq=False, repr=False, kw_only=True)
class Backward(Event):
    loss: Value
    fills_grad: bool  # False for autograd.grad.
    keeps_graph: bool
    gradients: dict[Parameter, Gradient] = field(default_factory=dict)
    results: list[Value] = field(default_factory=list)  # What autograd.grad returned.
    nodes: list[tuple[str, Operation | None]] = field(default_factory=list)
    zeroed_by: list[Operation] = field(default_factory=list)  # Each got a gradient, and passed on only zeros.
    spoiled_by: Operation | None = None  # The first that got a finite gradient, and passed on a nan or inf.
    failed_at: Operation | None = None
    old_graphs: int = 0  # How many earlier iterations' graphs were still alive.


@dataclass(eq=False, repr=False, kw_only=True)
class Update(Event):
    """An optimizer's step, or a write of a gradient into a parameter."""

    gradients: dict[Parameter, float | None]
    optimizer: Optimizer | None = None
    write: Operation | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Clearing(Event):
    parameters: list[Parameter]


@dataclass(eq=False, repr=False, kw_only=True)
class Restoring(Event):
    """A load_state_dict, or a save to a file."""

    is_save: bool
    shares_with: Parameter  # Some of what is loaded or saved is on its memory,
    taken: Event | None  # and has been since this.
    is_into_itself: bool = False


# What was found out besides


@dataclass
class Mixing:
    """An experiment: two halves of an input were changed in turn, along one axis."""

    backward: Backward
    input: Value
    axis: int
    mixed: list[Operation]  # Some element of each one's result changed with both halves.
    shuffled: list[Operation]  # Each result has no axis along which the two halves still lie apart.


@dataclass
class Lookahead:
    """An experiment: the targets are an input, `shift` places on, and its last place along `axis` was changed."""

    input: Value
    axis: int
    shift: int
    loss: Operation
    sees_next: bool  # The prediction at the place before it changed.
    spread_by: Operation | None
    is_last_element: bool = False  # Then each input has one target, which is simply its own end.


@dataclass
class Collection:
    """A list or dict in one of the learner's variables."""

    name: str
    file: str
    graphs: int  # Its tensors that have a grad_fn, from different iterations.
    repeated: Value | None  # A memory that is in it several times,
    repeats: int  # and how many.
    example: Value | None
    losses: int  # How many updates' losses it holds, each with a grad_fn.


@dataclass
class LateNan:
    """The first loss that was not finite, where it came outside a window."""

    place: Place
    passes: int
    operation: Operation | None  # One that was outside its domain, by the values that it saved.
    has_bad_parameters: bool
    first_holder: Operation | None = None  # The earliest that saved a nan.


@dataclass
class Failure:
    kind: str
    message: str
    stack: tuple[Place, ...]
    was_watched: bool  # It came in a window.


@dataclass(repr=False)
class Run:
    libraries: list[str] = field(default_factory=list)  # Those that the program used.
    events: list[Event] = field(default_factory=list)
    parameters: list[Parameter] = field(default_factory=list)
    optimizers: list[Optimizer] = field(default_factory=list)
    losses: dict[Place, Series] = field(default_factory=dict)  # By the line that calls backward.
    progress: Progress = field(default_factory=Progress)  # The statistics of each layer.
    passes: int = 0
    updates: int = 0
    mixings: list[Mixing] = field(default_factory=list)
    lookaheads: list[Lookahead] = field(default_factory=list)
    collections: dict[str, Collection] = field(default_factory=dict)
    second_names: dict[frozenset[str], Parameter] = field(default_factory=dict)  # Of one parameter, or its model.
    numpy_warning: tuple[Place, str] | None = None  # The first that tells of a nan or inf.
    late_nan: LateNan | None = None
    failure: Failure | None = None
    was_cut_short: bool = False
    incomplete_windows: set[int] = field(default_factory=set)  # They ended in the middle of an iteration.
    gaps: list[str] = field(default_factory=list)  # What could not be recorded, in words.

    def all(self, kind: type[AnyEvent]) -> list[AnyEvent]:
        return [event for event in self.events if isinstance(event, kind)]

    def note_gap(self, words: str) -> None:
        if words not in self.gaps and len(self.gaps) < 10:
            self.gaps.append(words)
