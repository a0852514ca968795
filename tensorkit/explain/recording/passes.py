"""Notes on a backward pass, real or dry. They point at nodes and tensors only weakly, so they keep no graph alive."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...autograd.grad_mode import no_grad
from ...core.graph import AccumulateGrad, Edge, Gradients, Node, Packed
from ...core.in_place import CopySlices
from ...core.op import Op
from ...core.strides import fits_into
from ...core.tensor import Tensor
from ...errors.lines import Line
from .readings import Reading, read, read_gradient


class Operand(NamedTuple):
    """Something that a node took or saved."""

    name: str  # The parameter that it filled, or "result".
    reading: Reading | None  # None if it has been overwritten, or packed by a hook.
    tensor: weakref.ref[Tensor] | None = None  # None for a Python number.
    version: int | None = None
    version_now: int | None = None
    overwritten_by: Line | None = None


@dataclass(slots=True)
class Step:
    """One node's turn. None stands for a gradient that does not exist or, if `unknown` says why, is not known."""

    arrived: Sequence[Reading | None]  # One for each result.
    saved: Sequence[Operand]
    was_freed: bool
    has_hooks: bool
    grad_before: Reading | None  # A leaf's `.grad`.
    grad_after: Reading | None = None
    sent: Sequence[Reading | None] = ()  # One for each edge, as the derivative gave it.
    fitted: Sequence[Reading | None] = ()  # The same, summed over the axes that were broadcast.
    finished: bool = False
    frees: bool = False
    unknown: str = ""
    error: str = ""


@dataclass
class Pass:
    seeds: Sequence[Reading | None]
    is_dry: bool = False
    steps: dict[weakref.ref[Node], Step] = field(default_factory=dict)
    first_nan: weakref.ref[Node] | None = None
    cut_short: bool = False  # The recording was full before the pass ended.

    def step_of(self, node: Node) -> Step | None:
        return self.steps.get(weakref.ref(node))

    def begin(self, node: Node, grads: Gradients) -> Step:
        is_leaf = isinstance(node, AccumulateGrad)
        before = read_gradient(node.variable._grad) if isinstance(node, AccumulateGrad) else None
        saved = () if is_leaf else saved_by(node)
        step = Step([read_gradient(grad) for grad in grads], saved, node.freed, has_hooks(node), before)
        self.steps[weakref.ref(node)] = step
        return step

    def finish(self, node: Node, step: Step, outgoing: Gradients, frees: bool) -> None:
        step.finished, step.frees = True, frees
        pairs = [] if step.unknown else list(zip(node.edges, outgoing, strict=False))
        step.sent = [None if edge is None else read_gradient(grad) for edge, grad in pairs]
        step.fitted = [_fitted(edge, grad, sent) for (edge, grad), sent in zip(pairs, step.sent, strict=True)]
        if self.first_nan is None and any(each and each.flaw == "nan" for each in step.sent):
            self.first_nan = weakref.ref(node)

    def trouble(self) -> list[Node]:
        """The node that gave the first nan, and the one where the pass stopped."""
        stops = [reference for reference, step in self.steps.items() if not step.finished]
        return [node for reference in (self.first_nan, *stops) if reference and (node := reference())]


def _fitted(edge: Edge | None, grad: Tensor | None, sent: Reading | None) -> Reading | None:
    if edge is None or grad is None or sent is None or sent.shape == edge.metadata.shape:
        return sent
    with no_grad():
        return (
            read_gradient(grad.sum_to_size(edge.metadata.shape)) if fits_into(edge.metadata.shape, sent.shape) else None
        )


def computing_node(node: Node) -> Node:
    """The node that saves values and has the derivative: itself, unless it stands for a write through a view."""
    return node.write if isinstance(node, CopySlices) else node


def op_of(node: Node) -> Op:
    """The operation that a node ran. For a leaf or a custom Function, one with no inputs or derivatives."""
    return computing_node(node).op or Op()


def saved_by(node: Node) -> list[Operand]:
    node, saved = computing_node(node), []
    for name, value in node.saved.items():
        if (version := node.versions.get(name)) is not None:
            line = version.overwritten_by.line if version.overwritten_by else None
            reading = None if line else read(value)
            saved.append(Operand(name, reading, weakref.ref(value), version.number, value._counter.value, line))
        elif isinstance(value, Packed):
            saved.append(Operand(name, None))
        elif isinstance(value, int | float):
            saved.append(Operand(name, read(value)))
    return saved


def has_hooks(node: Node) -> bool:
    """Whether the learner's own code may change a gradient here."""
    tensor_hooks = node.variable._hooks if isinstance(node, AccumulateGrad) else node.tensor_hooks
    on_results = tensor_hooks.hooks.values() if tensor_hooks else ()
    return any(on_results) or bool(node.hooks and (node.hooks.prehooks or node.hooks.posthooks))
