"""Notes on a backward pass, real or dry, in either library. They hold no node or tensor, and keep no graph alive."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ....autograd.grad_mode import no_grad
from ....core.strides import fits_into
from ....core.tensor import Tensor
from ...inspect.autograd_state import grad_of
from ...inspect.footprints import Array
from .nodes import AnyNode, Key, Operand, has_hooks, is_leaf, key_of, saved_by, shape_at
from .readings import Allowance, Reading

ROOM = 8_000_000  # Numbers that a pass copies: of the leaves' gradients, and as many again of the others.

AnyGradients: TypeAlias = Sequence[Array | None]


@dataclass(slots=True)
class Step:
    """What one node did. None stands for a gradient that does not exist or, if `unknown` says why, is not known."""

    arrived: Sequence[Reading | None]  # One for each result.
    saved: Sequence[Operand]  # For a leaf, its own value.
    has_hooks: bool
    grad_before: Reading | None = None  # A leaf's `.grad`.
    grad_after: Reading | None = None
    sent: Sequence[Reading | None] = ()  # One for each edge, as the derivative gave it.
    fitted: Sequence[Reading | None] = ()  # The same, summed over the axes that were broadcast.
    finished: bool = False
    frees: bool = False
    follows_hook: bool = False  # A dry run has skipped a hook on the way here.
    unknown: str = ""
    error: str = ""

    @property
    def was_freed(self) -> bool:
        return any(each.is_freed for each in self.saved)


class Pass:
    def __init__(self, seeds: AnyGradients, is_dry: bool = False) -> None:
        self.leaves, self.others, self.values = Allowance(ROOM), Allowance(ROOM), Allowance(ROOM // 4)
        self.seeds = [self.others.read_gradient(seed) for seed in seeds]
        self.is_dry = is_dry
        self.steps: dict[Key, Step] = {}
        self.first_nan: Key | None = None  # The first node that sent one.
        self.cut_short = False  # The recording was full before the pass ended.

    def step_of(self, node: AnyNode) -> Step | None:
        return self.steps.get(key_of(node))

    def begin(self, node: AnyNode, grads: AnyGradients) -> Step:
        if is_leaf(node):
            own_value = Operand("result", self.values.read(node.variable))
            step = Step([self.leaves.read_gradient(grad) for grad in grads], [own_value], has_hooks(node))
            step.grad_before = self.values.read_gradient(grad_of(node.variable))
        else:
            arrived = [self.others.read_gradient(grad) for grad in grads]
            step = Step(arrived, saved_by(node, self.values), has_hooks(node))
        self.steps[key_of(node)] = step
        return step

    def finish(self, node: AnyNode, step: Step, outgoing: AnyGradients, frees: bool) -> None:
        step.finished, step.frees = True, frees
        if is_leaf(node) and not self.is_dry:
            self.note_grad(step, grad_of(node.variable))
        pairs = [] if step.unknown else zip(node.next_functions, outgoing, strict=False)
        grads = [None if source is None else grad for (source, _), grad in pairs]
        step.sent = [self.others.read_gradient(grad) for grad in grads]
        step.fitted = [self.fitted(grad, step.sent[n], shape_at(node, n)) for n, grad in enumerate(grads)]
        if self.first_nan is None and any(each and each.flaw == "nan" for each in step.sent):
            self.first_nan = key_of(node)

    def note_grad(self, step: Step, grad: Array | None) -> None:
        """A leaf's `.grad` after its step. A first gradient need not be copied twice."""
        is_as_arrived = step.grad_before is None and not step.has_hooks and grad is not None
        step.grad_after = step.arrived[0] if is_as_arrived else self.leaves.read_gradient(grad)

    def fitted(self, grad: Array | None, sent: Reading | None, shape: tuple[int, ...] | None) -> Reading | None:
        if grad is None or sent is None or shape in (None, sent.shape):
            return sent
        assert shape is not None
        with no_grad() if isinstance(grad, Tensor) else sys.modules["torch"].no_grad():
            return self.others.read(grad.sum_to_size(shape)) if fits_into(shape, sent.shape) else None

    def trouble(self) -> list[Key]:
        """The node that sent the first nan, and the one where the pass stopped."""
        stops = [key for key, step in self.steps.items() if not step.finished]
        return [self.first_nan, *stops] if self.first_nan else stops
