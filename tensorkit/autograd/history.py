"""A tensor's place in the graph, and how views and in-place writes change it.

A write to a plain tensor is easy: the tensor gets a new grad_fn, whose input is its old one. A write through a view
also changes the view's base, and every other view of that base:

    base = w * 1          base:  Mul
    a = base[:2]          a:     Slice -> Mul
    b = base[1:]          b:     Slice -> Mul
    a.sin_()              base:  CopySlices(Sin on a's part) -> Mul
                          a, b:  AsStrided -> CopySlices -> Mul

Only the base is rewritten at once. Each view remembers the version at which its grad_fn was made, and when it
finds that the shared counter has moved on, it makes a new one that reads its part out of the base.
"""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import _tensor, dtypes, strides
from ..lines import learners_line
from ..observer import Listener, listeners, tell
from ..state import state
from ..strides import Geometry
from . import complaints
from .leaves import edge_to_leaf
from .node import BackwardPass, Edge, Gradients, Node, clock

if TYPE_CHECKING:
    from .._tensor import Tensor


class Origin(enum.Enum):
    """How a view was made. Only an ordinary view's history can be rebuilt after a write."""

    ORDINARY = enum.auto()
    NO_GRAD = enum.auto()
    INFERENCE_MODE = enum.auto()
    ONE_OF_MANY = enum.auto()
    CUSTOM_FUNCTION = enum.auto()


def is_tracked(*inputs: Any) -> bool:
    """Whether an operation on these inputs has to be recorded."""
    if state.grad_enabled:
        for each in inputs:
            if isinstance(each, _tensor.Tensor) and each.requires_grad:
                return True
    return False


def edge_to(value: Any) -> Edge | None:
    """Where the gradient of an input should go, if it wants one."""
    if not isinstance(value, _tensor.Tensor):
        return None
    edge = value._edge if value._base is None else current_edge(value)
    return edge or edge_to_leaf(value)


def record(
    node: Node, inputs: Sequence[Any], result: Tensor | None = None, edges: Sequence[Edge | None] | None = None
) -> None:
    """Link a node to its inputs, and save what it needs. Given the `result`, the node also becomes its grad_fn."""
    if edges is None:
        edges = [edge_to(inputs[position]) for position in node.differentiable or range(len(inputs))]
    node.edges, node.line, node.sequence_number = edges, learners_line(3), next(clock)
    if listeners:
        tell(Listener.operation, node, inputs)
    if node.saves_inputs:
        node.save_inputs(inputs)
    if result is not None:
        result._edge, result._requires_grad = node.edge_for(result), True
        if node.needs_result:
            node.save_result(result)


def mark_as_view(view: Tensor, source: Tensor, origin: Origin | None = None) -> None:
    counter, base = view._counter, source._base
    if counter.is_inference:
        return
    if not state.grad_enabled:
        origin = Origin.INFERENCE_MODE if state.inference else Origin.NO_GRAD
    view._plain_dtype = None  # its base may come to require grad, which the short cuts would miss
    view._base, view._edge_version = source if base is None else base, counter.value
    view._origin = origin or source._origin


def current_edge(tensor: Tensor) -> Edge | None:
    """The edge to a tensor's grad_fn, brought up to date if the tensor is a view whose memory has been written."""
    base = tensor._base
    if base is None or tensor._edge_version == tensor._counter.value:
        return tensor._edge
    if tensor._edge is not None or base._requires_grad:
        if tensor._origin is not Origin.ORDINARY:
            raise complaints.view_cannot_follow(tensor, is_being_written=False)
        node = AsStridedBackward0(base._geometry, tensor._geometry)
        node.connect([edge_to(base)], tensor._edge.node.line if tensor._edge else None)
        _replace_grad_fn(tensor, node)
        tensor._edge_version = tensor._counter.value
    return tensor._edge


def check_write_is_recordable(target: Tensor) -> None:
    base = target._base
    if base is not None and target._origin is not Origin.ORDINARY:
        raise complaints.view_cannot_follow(target, is_being_written=True)
    if target.requires_grad and (target if base is None else base)._edge is None:
        raise complaints.write_to_leaf(through_view=base is not None)
    if target.requires_grad and target._edge is None:
        # A view from before its base had a history. PyTorch takes it for a leaf until its grad_fn is next needed.
        raise complaints.view_older_than_history()


def count_write(target: Tensor) -> None:
    target._counter.bump(id(target), target._base is not None, state.grad_enabled)


def rewrite(target: Tensor, node: Node, index: int = 0) -> None:
    """Make `node`, which has just written to `target`, the newest step in its history."""
    if target._base is None:
        _replace_grad_fn(target, node, index)
    else:
        whole = CopySlices(node, target._base._geometry, target._geometry)
        whole.connect([edge_to(target._base), *node.edges[1:]], node.line)
        _replace_grad_fn(target._base, whole)
        current_edge(target)


def _replace_grad_fn(tensor: Tensor, node: Node, index: int = 0) -> None:
    """Hooks stay with the old value. `retain_grad` follows the tensor."""
    old = tensor._edge
    node.attach(tensor, index)
    if old is not None and old.node.retainers and old.node.retainers.pop(old.index, None):
        node.retain_grad_of(tensor, index)


class CopySlices(Node):
    """The history of a base after `write` changed one part of it. The gradient of the rest passes straight through."""

    write: Node
    base: Geometry
    part: Geometry

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        if grads[0] is None:
            return [None] * len(wanted)
        if self.freed:
            raise complaints.second_backward(self)
        whole = _tensor.allocate(self.base.shape, grads[0].dtype, grads[0]._backend, self.base.strides).copy_(grads[0])
        part = whole.as_strided(self.part.shape, self.part.strides, self.part.offset - self.base.offset)
        first, *others = self.write.backward([part.clone()], wanted)
        if not wanted[0]:
            return [None, *others]
        part.zero_() if first is None else part.copy_(first)
        return [whole, *others]

    def spend(self, backward_pass: BackwardPass) -> None:
        self.write.spend(backward_pass)
        self.spent_by, self.freed = backward_pass, True


class AsStridedBackward0(Node):
    """Any view at all, known only by where it lies in the storage."""

    input_names = ("input",)
    source: Geometry
    view: Geometry

    def forward(self, *geometry: Geometry) -> Geometry:
        return self.view

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad_through_memory(grad, self.view, self.source)


def grad_through_memory(grad: Tensor, view: Geometry, source: Geometry) -> Tensor:
    """Add each element of `grad` to the position that `view` read it from, then read those positions as `source`."""
    if not math.prod(view.shape) or not math.prod(source.shape):
        return grad.new_zeros(source.shape)
    start = min(view.offset, source.offset)
    length = max(each.offset + strides.span(each) for each in (view, source)) - start
    row = _tensor.wrap(grad._backend.xp.arange(length), dtypes.int64, grad._backend)
    read, owned = (row.as_strided(each.shape, each.strides, each.offset - start).flatten() for each in (view, source))
    memory = grad.new_zeros(length).index_add(0, read, grad.flatten())
    if not strides.is_dense(source):  # several of its elements may be one position, and then they share the gradient
        memory = memory / owned.bincount(minlength=length).clamp(min=1)
    return memory[owned].view(source.shape)
