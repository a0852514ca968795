"""Delivering a result into the tensor given as `out=`, and the checks on overlapping memory that writes share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..core import strides
from ..core.grad_mode import state
from ..core.graph import requires_grad
from ..core.in_place import CopyBackwards, apply_, check_writable
from ..core.op import Op, Plan, apply, plan_for
from ..core.storage import UntypedStorage
from ..core.strides import Geometry
from ..core.tensor import Tensor
from ..devices import on_two_devices, quiet
from ..devices.operands import overlap
from ..devices.transfers import common_backend
from ..errors import write_errors
from ..errors.lines import warn
from ..hints import Array, Cast, Namespace
from ..storage import grow
from . import checks


def apply_into(out: Tensor | None, op: Op, *inputs: Any) -> Tensor:
    """`apply` for an element-wise operation, whose `out` may be one of its inputs, or have a wider dtype."""
    result: Tensor = apply(op, *inputs) if out is None else apply(Into(op), *inputs, checks.tensor(out))
    return result


class IntoPlan(Plan):
    """It needs no temporary if the operation's `ufunc` can write into `out`."""

    op: Into

    def prepare(self) -> None:
        self.plain, out = self.op.plain, self.op.inputs[-1]
        is_like_result = (out.shape, out.dtype) == (self.result.shape, self.result.dtype)
        self.is_direct = bool(self.plain.op.ufunc) and is_like_result and not out.dtype._is_half
        self.kernel = self.kernel_for(self.call_ufunc, 0)

    def call_ufunc(self, xp: Namespace, *arrays: Array) -> None:
        getattr(xp, self.plain.op.ufunc)(*arrays[:-1], out=arrays[-1])

    def run(self, inputs: Sequence[Any]) -> Any:
        out, tensors = inputs[-1], [each for each in inputs[:-1] if isinstance(each, Tensor)]
        _check_out(out, tensors)
        if self.is_direct:
            quiet().run(self.kernel, inputs)
            out._counter.bump(out)
        else:
            _copy_into(out, self.plain.run(inputs[:-1]), tensors, self.result.strides)
        return out


class Into(Op):
    """An operation with `out` as an extra, last input."""

    op: Op
    plan_class = IntoPlan

    def prepare(self) -> None:
        *inputs, out = self.inputs
        self.plain = plan_for(self.op, *inputs)
        self.backend, self.result, self.is_differentiable = self.plain.op.backend, self.plain.result, False
        checks.can_store(self.result.dtype, out.dtype)
        if out.backend is not self.backend:
            raise on_two_devices([out, *[each for each in inputs if not each.is_number]])

    def cast_for(self, position: int) -> Cast | None:
        return self.plain.op.cast_for(position) if position < len(self.inputs) - 1 else None


def deliver(result: Tensor, out: Tensor | None, may_cast: bool = False) -> Tensor:
    """Return the result, or copy it into `out` if there is one."""
    if out is None:
        return result
    if may_cast:
        checks.can_store(result.dtype, checks.tensor(out).dtype)
    elif checks.tensor(out).dtype is not result.dtype:
        raise RuntimeError(f"Expected out tensor to have dtype {result.dtype}, but got {out.dtype} instead")
    common_backend([out, result])
    _check_out(out, [result])
    _copy_into(out, result, [result], strides.row_major(result._metadata.shape))
    return out


def deliver_all(results: Sequence[Tensor], out: Sequence[Tensor] | None) -> Sequence[Tensor]:
    if out is None:
        return results
    if not isinstance(out, tuple | list) or len(out) != len(results):
        raise TypeError(f"argument 'out' must be a tuple of {len(results)} tensors")
    for result, each in zip(results, out, strict=True):
        deliver(result, checks.tensor(each).new_empty(0))  # a dry run, so that a wrong dtype leaves all untouched
    return [deliver(result, each) for result, each in zip(results, out, strict=True)]


def _check_out(out: Tensor, inputs: Sequence[Tensor]) -> None:
    if state.grad_enabled and requires_grad(out, *inputs):
        raise RuntimeError(
            "functions with out=... arguments don't support automatic differentiation, "
            "but one of the arguments requires grad.\nUse the returned tensor instead, or work under no_grad()."
        )
    check_writable(out)
    check_no_overlap(out, inputs)


def _copy_into(out: Tensor, result: Tensor, inputs: Sequence[Tensor], layout: tuple[int, ...]) -> None:
    """Give `out` the result's shape, and then its values."""
    if out.shape != (shape := result._metadata.shape):
        if any(out is each for each in inputs):
            raise RuntimeError(f"output with shape {list(out.shape)} doesn't match the broadcast shape {list(shape)}")
        if out.numel():
            warn(
                f"An output with one or more elements was resized since it had shape {list(out.shape)}, and the "
                f"result has shape {list(shape)}. This is deprecated: pass a tensor of that shape, or an empty one."
            )
        reshape_in_storage(out, Geometry(shape, layout, out._offset))
    apply_(CopyBackwards(), out, result)


def reshape_in_storage(tensor: Tensor, geometry: Geometry, storage: UntypedStorage | None = None) -> None:
    """Give a tensor another geometry, and first grow its storage if that would reach past the end."""
    storage, length = tensor.untyped_storage() if storage is None else storage, strides.span(geometry)
    needed = (geometry.offset + length) * tensor.element_size()
    if length and needed > storage.nbytes():
        grow(storage, needed)
    tensor._point_at(storage, tensor._metadata.new(geometry.shape, strides=geometry.strides), geometry.offset)


def check_no_overlap(target: Tensor, sources: Sequence[Tensor] = (), same_is_safe: bool = True) -> None:
    """Refuse a write whose result would depend on the order in which elements are written."""
    if target._metadata.has_internal_overlap:
        raise write_errors.overlaps_itself(target._metadata)
    check_not_read_from(target, sources, same_is_safe)


def check_not_read_from(target: Tensor, sources: Sequence[Tensor], same_is_safe: bool = True) -> None:
    for source in sources:
        shares_storage = source is target or (source._storage is target._storage is not None)
        if shares_storage and overlap(target, source, same_is_safe):
            raise write_errors.overlaps_input()


def warn_if_expanded(name: str, target: Tensor) -> None:
    if target._metadata.has_internal_overlap:
        warn(f"Use of {name} on expanded tensors is deprecated: each write shows in several places. clone() it first.")
