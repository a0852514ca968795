"""Writing into existing memory. Everything is checked first, so a write that is refused changes nothing."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, ClassVar

from ..devices import on_two_devices, quiet
from ..devices.operands import overlap
from ..errors import autograd_errors, dtype_errors, write_errors
from ..hints import Array, Cast, Namespace
from .basic_ops import CloneBackward0, Full
from .grad_mode import state
from .graph import BackwardCall, Gradients, Node, current_edge, edge_to, record, replace_grad_fn, requires_grad
from .metadata import Metadata
from .op import Op, Plan, apply, plan_for
from .strides import span
from .tensor import Tensor, wrap
from .views import AsStridedBackward0


def apply_(op: Op, *inputs: Any) -> Tensor:
    """`apply`, with the result written into the first input."""
    try:
        return apply(_in_place(op), *inputs)
    except Exception:
        check_write(inputs[0], inputs[1:])  # As in PyTorch, autograd's objections come before the rule's.
        raise


class InPlacePlan(Plan):
    """Writes with the operation's `forward_` method or its `ufunc`. Failing those, it computes and then copies."""

    op: InPlace

    def prepare(self) -> None:
        self.out_of_place = self.op.out_of_place
        op = self.out_of_place.op
        self.ufunc: Any = op.ufunc and getattr(op.backend.xp, op.ufunc)
        if (op.ufunc or hasattr(op, "forward_")) and op.cast_for(0) is None:
            self.kernel = self.out_of_place.kernel_for(getattr(op, "forward_", self.call_ufunc), 0)
        else:
            self.kernel = self.compute_and_copy

    def call_ufunc(self, xp: Namespace, target: Array, *others: Array) -> None:
        self.ufunc(target, *others, out=target)

    def compute_and_copy(self, inputs: Sequence[Any]) -> None:
        result = self.op.backend.xp.asarray(self.out_of_place.kernel(inputs))
        inputs[0]._array[...] = result.astype(self.out_of_place.result.numpy_dtype, copy=False)

    def run(self, inputs: Sequence[Any]) -> Any:
        target = inputs[0]
        check_writable(target)
        counter, storage = target._counter, target._storage
        if storage is not None:
            for other in inputs[1:]:
                if isinstance(other, Tensor) and other._storage is storage:
                    inputs = self.apart_from_target(other, inputs)
        try:
            quiet().run(self.kernel, inputs)
            counter.bump(target)
        except KeyboardInterrupt:  # The values may have changed already, and autograd must not miss that.
            counter.bump(target)
            raise
        return target

    def apart_from_target(self, other: Tensor, inputs: Sequence[Any]) -> Sequence[Any]:
        """Read from a copy. A GPU writes many elements at once, so it must not be reading them at the same time."""
        if not isinstance(self.out_of_place.op, Overwrite) and overlap(inputs[0], other):
            raise write_errors.overlaps_input()
        dense = other._metadata.new()
        copy = wrap(dense.backend.copy_as(other._array, dense), dense)
        return [inputs[0], *[copy if each is other else each for each in inputs[1:]]]

    def run_and_record(self, inputs: Sequence[Any]) -> Any:
        check_write(inputs[0], inputs[1:])
        node = record_write(self.out_of_place, inputs)
        target = self.run(inputs)
        rebase_history(target, node)
        if self.out_of_place.needs_result:
            node.save_result(target)
        return target


class InPlace(Op):
    op: Op
    plan_class = InPlacePlan

    def prepare(self) -> None:
        self.out_of_place = plan_for(self.op, *self.inputs)
        self.backend, self.result = self.out_of_place.op.backend, self.rule(*self.inputs)
        self.is_differentiable = self.result.dtype.is_floating_point

    def rule(self, target: Metadata, *others: Metadata) -> Metadata:
        result = self.out_of_place.result
        if target.has_internal_overlap and not isinstance(self.op, Overwrite):
            raise write_errors.overlaps_itself(target)
        if result.shape != target.shape:
            raise write_errors.would_grow(target, result)
        if result.dtype._kind > target.dtype._kind:
            raise dtype_errors.cannot_store(result.dtype, target.dtype)
        if result.backend is not target.backend:
            raise on_two_devices([each for each in self.inputs if not each.is_number])
        return target


_in_place = functools.lru_cache(maxsize=1024)(InPlace)  # It is quicker than calling the class.


class Overwrite(Op):
    """A write by nature, such as `copy_` or `x[i] = v`. It defines `forward_`. Out of place, that runs on a copy."""

    keeps_layout: ClassVar[bool] = False

    def rule(self, *args: Any, **kwargs: Any) -> Metadata:
        return self.inputs[0].preserved if self.keeps_layout else self.inputs[0].new()

    def cast_for(self, position: int) -> Cast | None:
        return None

    def forward_(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError

    def forward(self, xp: Namespace, *arrays: Array) -> Array:
        copy = self.backend.copy_as(arrays[0], self.result)
        self.forward_(xp, copy, *arrays[1:])
        return copy


class CopyBackwards(Overwrite):
    def forward_(self, xp: Namespace, input: Array, src: Array) -> None:
        input[...] = src

    def grad_input(self, grad: Tensor) -> Tensor:
        """The old values have no effect on the new ones."""
        return apply(Full(grad._metadata.new()), 0)

    def grad_src(self, grad: Tensor) -> Tensor:
        return grad


# What autograd has to do about a write


def check_writable(target: Tensor) -> None:
    if target._counter.is_inference and not state.inference:
        raise write_errors.inference_tensor_written()
    if (storage := target._storage) is not None and storage._read_only:
        raise write_errors.read_only()


def check_write(target: Tensor, others: Sequence[Any]) -> bool:
    """Refuse a write that autograd could not follow. Returns whether it has to be recorded."""
    check_writable(target)
    if not (state.grad_enabled and requires_grad(target, *others) and target._metadata.dtype.is_floating_point):
        return False
    base = target._base
    if base is not None and target._creation_mode:
        raise autograd_errors.view_cannot_follow(target, is_being_written=True)
    if requires_grad(target) and (target if base is None else base)._edge is None:
        raise autograd_errors.write_to_leaf(through_view=base is not None)
    if requires_grad(target) and target._edge is None:
        raise autograd_errors.view_older_than_history()
    for each in others:
        edge_to(each)  # It raises for a view whose history cannot be rebuilt.
    return True


def record_write(plan: Plan, inputs: Sequence[Any]) -> Node:
    wanted, target = [requires_grad(inputs[position]) for position in plan.differentiable], inputs[0]
    if any(position == 0 and (wanted[edge] or len(wanted) == 1) for edge, _, position in plan.needed_inputs):
        # A derivative needs the values that are about to go.
        return record(plan, inputs, (apply(CloneBackward0(target._metadata.preserved), target), *inputs[1:]))
    return record(plan, inputs)


def rebase_history(target: Tensor, node: Node, index: int = 0) -> None:
    """Make `node`, which has just written to `target`, the newest step in its history."""
    if (base := target._base) is None:
        replace_grad_fn(target, node, index)
    else:
        replace_grad_fn(base, CopySlices(node, base, target))
        current_edge(target)  # The view itself catches up at once.


class CopySlices(Node):
    """The history of a base after `write` changed one part of it. The gradient of the rest passes straight through."""

    def __init__(self, write: Node, base: Tensor, view: Tensor) -> None:
        super().__init__(None, [edge_to(base), *write.edges[1:]], write.line)
        self.write, self.base = write, base._metadata
        self.part = AsStridedBackward0(view._metadata.shape, view._metadata.strides)
        self.shift = view._offset - base._offset

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        if (grad := grads[0]) is None:
            return [None] * len(wanted)
        if self.freed:
            raise autograd_errors.second_backward(self)
        if (view := self.base.new(self.part.shape, strides=self.part.strides)).has_internal_overlap:
            raise write_errors.overlaps_itself(view)
        memory = apply(Full(self.base.new((span(self.base.geometry),))), 0)
        whole = apply_(CopyBackwards(), memory._alias(self.base, 0), grad)  # with the base's strides, gaps and all
        part = apply(self.part, whole, self.shift)
        first, *others = self.write.backward([apply(CloneBackward0(part._metadata.preserved), part)], wanted)
        if not wanted[0]:
            return [None, *others]
        apply_(CopyBackwards(), part, apply(Full(part._metadata.new()), 0) if first is None else first)
        return [whole, *others]

    def release(self, call: BackwardCall) -> None:
        self.write.release(call)
        self.released_by, self.freed = call, True
