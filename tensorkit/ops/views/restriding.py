"""Setting a tensor's shape, strides and offset directly. No geometry may reach outside the storage."""

from __future__ import annotations

from typing import cast

from ... import layouts, shapes
from ...boundary import public
from ...core import strides
from ...core.in_place import check_writable, check_write, rebase_history, record_write
from ...core.op import apply, plan_for
from ...core.storage import UntypedStorage
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import AsStridedBackward0, View, ViewPlan
from ...hints import Ints
from ...storage import TypedStorage
from .. import checks
from ..keywords import also_named
from ..out import reshape_in_storage

__all__ = ["as_strided", "as_strided_"]


def apply_view_(op: View, input: Tensor, *scalars: int) -> Tensor:
    """Do a view operation in place. No element is written, but autograd treats it as a write."""
    plan = cast(ViewPlan, plan_for(op, input._metadata, *map(type, scalars)))
    # The base of a view does not change. The view rebuilds its own history when it sees the new version.
    node = record_write(plan, (input, *scalars)) if check_write(input, ()) and input._base is None else None
    shift = scalars[0] * plan.index_stride if scalars else plan.shift
    input._point_at(input._get_storage(), plan.result, input._offset + shift)
    input._counter.bump(input)
    if node is not None:
        rebase_history(input, node)
    return input


def _checked(input: Tensor, size: Ints, stride: Ints, storage_offset: int | None) -> Geometry:
    offset = input._offset if storage_offset is None else shapes.whole(storage_offset, "storage_offset")
    geometry = Geometry(shapes.integers(size), shapes.integers(stride, "stride"), offset)
    if len(geometry.shape) != len(geometry.strides):
        raise RuntimeError("mismatch in length of strides and shape: give one stride for each size")
    if min(geometry.strides, default=0) < 0:
        raise RuntimeError(
            f"as_strided: Negative strides are not supported, got {list(geometry.strides)}. flip() reverses."
        )
    if offset < 0:
        raise RuntimeError(f"Tensor: invalid storage offset {offset}. It cannot be negative.")
    shapes.check_sizes(geometry.shape)
    length, available = strides.span(geometry), input.untyped_storage().nbytes() // input.element_size()
    if length and offset + length > available:
        raise RuntimeError(
            f"setStorage: sizes {list(geometry.shape)}, strides {list(geometry.strides)} and storage offset {offset} "
            "are out of bounds for storage\n"
            f"The last element would be at position {offset + length - 1}, and the storage holds {available} elements."
        )
    return geometry


@public
def as_strided(input: Tensor, size: Ints, stride: Ints, storage_offset: int | None = None) -> Tensor:
    """A view of the tensor's storage with any shape, strides and offset that stay inside it.

    >>> arange(5).as_strided((3, 3), (1, 1))
    tensor([[0, 1, 2],
            [1, 2, 3],
            [2, 3, 4]])
    """
    shape, steps, offset = _checked(input, size, stride, storage_offset)
    return apply(AsStridedBackward0(shape, steps), input, offset - input._offset)


class AsStridedBackward1(AsStridedBackward0):
    """In place."""


@public
def as_strided_(input: Tensor, size: Ints, stride: Ints, storage_offset: int | None = None) -> Tensor:
    """`as_strided`, in place.

    >>> arange(5).as_strided_((2,), (2,), 1)
    tensor([1, 3])
    """
    shape, steps, offset = _checked(input, size, stride, storage_offset)
    return apply_view_(AsStridedBackward1(shape, steps), input, offset - input._offset)


@public
def resize_(
    self: Tensor, *sizes: Ints, size: Ints | None = None, memory_format: layouts.memory_format | None = None
) -> Tensor:
    """Read the storage row by row in any shape, in place. It ignores the old strides, and can drop elements.

    If the storage is too small it grows, with uninitialized elements, and views of it follow.

    >>> arange(6).resize_(2, 2)
    tensor([[0, 1],
            [2, 3]])
    """
    shape = shapes.check_sizes(shapes.variadic(sizes, size))
    steps = layouts.strides_for(shape, memory_format or layouts.contiguous_format)
    if self.requires_grad:
        raise RuntimeError(
            "cannot resize variables that require grad\nUse view() or reshape(), which keep every element."
        )
    if shape != self.shape or memory_format is not None:
        check_writable(self)
        reshape_in_storage(self, Geometry(shape, steps, self._offset))
        self._counter.bump(self)
    return self


@public
@also_named(the_template="other")
def resize_as_(self: Tensor, other: Tensor, *, memory_format: layouts.memory_format | None = None) -> Tensor:
    """`resize_` to the shape of `other`, in place.

    >>> arange(6).resize_as_(arange(4))
    tensor([0, 1, 2, 3])
    """
    like = checks.tensor(other)._metadata
    if memory_format is layouts.preserve_format:
        memory_format = layouts.nearest_format(like)
    return resize_(self, like.shape, memory_format=memory_format)


@public
def set_(
    self: Tensor,
    source: Tensor | UntypedStorage | TypedStorage | None = None,
    storage_offset: int = 0,
    size: Ints | None = None,
    stride: Ints | None = None,
) -> Tensor:
    """Read the storage of `source` from now on, in place: as `source` does, or through the geometry given.

    >>> zeros(1).set_(arange(6.0).untyped_storage(), 1, (2,), (3,))
    tensor([1., 4.])
    """
    source = self.new_empty(0) if source is None else source
    if not isinstance(source, Tensor | UntypedStorage | TypedStorage):
        raise TypeError(f"set_() takes a tensor or a storage, not {type(source).__name__}")
    if not isinstance(source, UntypedStorage) and source.dtype is not self.dtype:
        raise RuntimeError(f"Could not set tensor of type {source.dtype._name} to a tensor of type {self.dtype._name}")
    if source.device != self.device:
        raise RuntimeError(f"Attempted to set the storage of a tensor on {self.device} to a storage on {source.device}")
    if check_write(self, [source]):
        raise RuntimeError("the derivative for set_ is not implemented\nCall it under no_grad().")
    if isinstance(source, Tensor):
        storage, geometry = source.untyped_storage(), source._geometry
    else:
        storage = source.untyped()
        geometry = Geometry((storage.nbytes() // self.element_size(),), (1,))
    if size is not None:
        shape = shapes.check_sizes(shapes.integers(size))
        steps = shapes.integers(stride, "stride") if stride else strides.row_major(shape)
        geometry = Geometry(shape, steps, geometry.offset + shapes.whole(storage_offset, "storage_offset"))
        if len(steps) != len(shape) or min(*steps, storage_offset, 0) < 0:
            raise RuntimeError("set_() needs one stride for each size, and no negative stride or offset")
    elif storage_offset or stride is not None:
        raise TypeError("set_() takes storage_offset and stride only together with size")
    if geometry.shape != self.shape:
        self._leaf_edge = None  # It expects gradients of the old shape.
    reshape_in_storage(self, geometry, storage)
    self._counter.bump(self)
    return self
