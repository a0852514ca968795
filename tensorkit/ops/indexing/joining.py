"""Putting tensors, or repeats of one tensor, side by side. All of these copy."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from ... import memory_order, shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import CloneBackward0, ExpandBackward0, SliceBackward0, reshape
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices.transfers import value_of
from ...errors import shape_errors
from ...hints import Array, Cast, Ints, Namespace, Shape
from .. import checks
from ..creation.ranges import Range
from ..out import deliver
from ..views import geometries
from ..views.broadcasting import broadcast_tensors
from ..views.reshaping import UnsqueezeBackward0, atleast_3d
from .rearranging import Rearrangement

__all__ = [
    "cartesian_prod",
    "cat",
    "column_stack",
    "concat",
    "concatenate",
    "dstack",
    "hstack",
    "repeat_interleave",
    "stack",
    "tile",
    "vstack",
]


class Join(Op):
    """It takes any number of tensors, and promotes them to one dtype."""

    dim: int
    is_predictable = True

    def joined_shape(self, given: list[Shape]) -> Shape:
        raise NotImplementedError

    def rule(self, *inputs: Metadata) -> Metadata:
        self.differentiable = range(len(inputs))
        dtype = functools.reduce(dtypes.promote, {each.dtype for each in inputs})
        shape = self.joined_shape([each.shape for each in inputs])
        return inputs[0].new(shape, dtype, self.strides(inputs, shape))

    def strides(self, inputs: Sequence[Metadata], shape: Shape) -> Shape | None:
        """The channels lie last only if they do in every input."""
        return memory_order.channels_last(shape) if all(map(memory_order.suggests_channels_last, inputs)) else None

    def cast_for(self, position: int) -> Cast | None:
        dtype = self.result.dtype
        return None if self.inputs[position].dtype is dtype else lambda array: array.astype(dtype._numpy)


class CatBackward0(Join):
    """Each input gets its own stretch of the gradient."""

    def joined_shape(self, given: list[Shape]) -> Shape:
        # A tensor([]) joins anything, so that it can start off a loop.
        used = {position: shape for position, shape in enumerate(given) if shape != (0,)}
        self.skips_some = 0 < len(used) < len(given)
        if not used:
            self.dim = 0
            return (0,)
        first = next(iter(used.values()))
        for position, shape in used.items():
            self.check_fits(shape, position, first)
        self.dim = dim = shapes.wrap_dim(self.dim, len(first))
        return (*first[:dim], sum(shape[dim] for shape in used.values()), *first[dim + 1 :])

    def check_fits(self, shape: Shape, position: int, first: Shape) -> None:
        if not shape:
            raise RuntimeError(
                f"zero-dimensional tensor (at position {position}) cannot be concatenated\nstack() joins those."
            )
        if len(shape) != len(first):
            raise RuntimeError(
                f"Tensors must have same number of dimensions: got {len(first)} and {len(shape)}\n"
                f"The shapes are {list(first)} and {list(shape)}. unsqueeze() adds an axis."
            )
        dim = shapes.wrap_dim(self.dim, len(first))
        for axis in range(len(first)):
            if axis != dim and shape[axis] != first[axis]:
                raise RuntimeError(
                    f"Sizes of tensors must match except in dimension {dim}. Expected size {first[axis]} but got "
                    f"size {shape[axis]} for tensor number {position} in the list.\n"
                    + shape_errors.aligned({"first": first, f"number {position}": shape}, axis - len(first))
                )

    def forward(self, xp: Namespace, *inputs: Array) -> Array:
        return xp.concatenate([each for each in inputs if each.shape != (0,)] if self.skips_some else inputs, self.dim)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        grad, start = grads[0], 0
        results: Gradients = []
        for input, is_wanted in zip(self.inputs, wanted, strict=True):
            is_skipped = input.shape == (0,)
            size = 0 if is_skipped else input.shape[self.dim]
            if grad is None or not is_wanted:
                results.append(None)
            else:
                results.append(
                    grad.new_zeros(0) if is_skipped else apply(SliceBackward0(self.dim, size, 1), grad, start)
                )
            start += size
        return results


def _check_list(name: str, tensors: Sequence[Tensor]) -> None:
    if not isinstance(tensors, (list, tuple)):
        raise TypeError(f"{name}() takes a list of tensors")
    if not tensors:
        if name == "cat":
            raise ValueError("torch.cat(): expected a non-empty list of Tensors")
        raise RuntimeError(f"{name} expects a non-empty TensorList")
    for position, each in enumerate(tensors):
        if not isinstance(each, Tensor):
            raise TypeError(f"expected Tensor as element {position} in argument 0, but got {type(each).__name__}")


@public
def cat(tensors: Sequence[Tensor], dim: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A copy of the tensors joined along an axis that they already have. Their other sizes must agree.

    >>> cat([tensor([1, 2]), tensor([3])])
    tensor([1, 2, 3])
    """
    _check_list("cat", tensors)
    result = apply(CatBackward0(shapes.whole(dim, "dim")), *tensors)
    return result if out is None else deliver(result, out, may_cast=True)


concat = concatenate = cat


class StackBackward0(Join):
    def joined_shape(self, given: list[Shape]) -> Shape:
        first = given[0]
        for position, shape in enumerate(given):
            if shape != first:
                raise RuntimeError(
                    f"stack expects each tensor to be equal size, but got {list(first)} at entry 0 and "
                    f"{list(shape)} at entry {position}\nPad them to one shape, or join them end to end with cat()."
                )
        self.dim = dim = shapes.wrap_dim(self.dim, len(first) + 1)
        self.new_axis = (*[slice(None)] * dim, None)
        return (*first[:dim], len(given), *first[dim:])

    def strides(self, inputs: Sequence[Metadata], shape: Shape) -> Shape | None:
        """Those of a `cat`, whose joined axis is then cut in two. Only a new last axis has to be added first."""
        dim = self.dim
        if dim == len(shape) - 1:
            widened = [geometries.unsqueeze(each.geometry, dim) for each in set(inputs)]
            return super().strides([inputs[0].new(each.shape, strides=each.strides) for each in widened], shape)
        joined = (*shape[:dim], shape[dim] * shape[dim + 1], *shape[dim + 2 :])
        steps = super().strides(inputs, joined)
        return steps and (*steps[:dim], steps[dim] * shape[dim + 1], *steps[dim:])

    def forward(self, xp: Namespace, *inputs: Array) -> Array:
        return xp.concatenate([each[self.new_axis] for each in inputs], self.dim)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        grad = grads[0]
        return [
            grad.select(self.dim, index) if each and grad is not None else None for index, each in enumerate(wanted)
        ]


@public
def stack(tensors: Sequence[Tensor], dim: int = 0, *, out: Tensor | None = None) -> Tensor:
    """A copy of the tensors joined along a new axis. They must all have one shape.

    >>> stack([tensor([1, 2]), tensor([3, 4])])
    tensor([[1, 2],
            [3, 4]])
    """
    _check_list("stack", tensors)
    result = apply(StackBackward0(shapes.whole(dim, "dim")), *tensors)
    return result if out is None else deliver(result, out, may_cast=True)


def _with_at_least(ndim: int, input: Tensor) -> Tensor:
    return input if input._metadata.ndim >= ndim else _with_at_least(ndim, input.unsqueeze(0))


@public
def hstack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor:
    """A copy of the tensors side by side: vectors end to end, and matrices column after column.

    >>> hstack([zeros(2, 1), ones(2, 2)])
    tensor([[0., 1., 1.],
            [0., 1., 1.]])
    """
    _check_list("hstack", tensors)
    return cat([_with_at_least(1, each) for each in tensors], 1 if tensors[0].ndim > 1 else 0, out=out)


@public
def vstack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor:
    """A copy of the tensors one above another. A vector counts as one row.

    >>> vstack([tensor([1, 2]), tensor([3, 4])])
    tensor([[1, 2],
            [3, 4]])
    """
    _check_list("vstack", tensors)
    return cat([_with_at_least(2, each) for each in tensors], out=out)


@public
def column_stack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor:
    """Join side by side, with each vector as a column. A new tensor.

    >>> column_stack([tensor([1, 2]), tensor([3, 4])])
    tensor([[1, 3],
            [2, 4]])
    """
    return cat([each.reshape(-1, 1) if each.ndim < 2 else each for each in tensors], 1, out=out)


@public
def dstack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor:
    """Join along the third axis, which is added if need be. A new tensor.

    >>> dstack([zeros(4, 5), zeros(4, 5)]).shape
    torch.Size([4, 5, 2])
    """
    return cat([atleast_3d(each) for each in tensors], 2, out=out)


@public
def cartesian_prod(*tensors: Tensor) -> Tensor:
    """A row for each way to take one element from each vector. A new tensor, unless there is only one vector.

    >>> cartesian_prod(tensor([1, 2]), tensor([7]))
    tensor([[1, 7],
            [2, 7]])
    """
    if any(each.ndim != 1 for each in tensors):
        raise RuntimeError(f"Expect a 1D vector, but got shapes {[list(each.shape) for each in tensors]}")
    if len(tensors) == 1:
        return tensors[0]
    grids = broadcast_tensors(
        *[each.view(len(each), *[1] * (len(tensors) - 1 - axis)) for axis, each in enumerate(tensors)]
    )
    return stack([each.flatten() for each in grids], 1)


class RepeatBackward0(Rearrangement):
    """Split each axis of the result in two: which copy, and where in that copy. Then repeating is broadcasting."""

    repeats: Shape

    def rule(self, input: Metadata) -> Metadata:
        if len(shapes.check_sizes(self.repeats)) < input.ndim:
            raise RuntimeError(
                "Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor"
            )
        axes = list(zip(self.repeats, (1,) * (len(self.repeats) - input.ndim) + input.shape, strict=True))
        self.all_copies = tuple(each for axis in axes for each in axis)
        self.one_copy = tuple(each for _, size in axes for each in (1, size))
        return input.new(tuple(count * size for count, size in axes))

    def forward(self, xp: Namespace, input: Array) -> Array:
        result = self.backend.empty(self.result)
        result.reshape(self.all_copies)[...] = input.reshape(self.one_copy)
        return result

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        tiles = grad.reshape(self.all_copies)
        return tiles.sum(tuple(range(0, tiles.ndim, 2))).reshape(input.shape)


@public
def repeat(self: Tensor, *counts: Ints, repeats: Ints | None = None) -> Tensor:
    """A copy of the whole tensor laid out several times along each axis. `expand` shares memory instead.

    >>> tensor([1, 2]).repeat(2, 2)
    tensor([[1, 2, 1, 2],
            [1, 2, 1, 2]])
    """
    return apply(RepeatBackward0(shapes.variadic(counts, repeats, "repeats")), self)


@public
def tile_method(input: Tensor, *counts: Ints, dims: Ints | None = None) -> Tensor:
    """Like `repeat`, but leading axes that are not mentioned appear once. A copy.

    >>> tensor([[1], [2]]).tile(3)
    tensor([[1, 1, 1],
            [2, 2, 2]])
    """
    repeats = shapes.variadic(counts, dims, "dims")
    return apply(RepeatBackward0((1,) * (input._metadata.ndim - len(repeats)) + repeats), input)


@public
def tile(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A copy laid out several times. See `Tensor.tile`, which also takes the numbers one by one.

    >>> tile(arange(2), (2,))
    tensor([0, 1, 0, 1])
    """
    return tile_method(input, shapes.sequence(dims, "dims"))


class RepeatPositions(Op):
    """Each of 0 to `size` - 1, as many times as its count says. The counts add up to `total`."""

    size: int
    total: int

    def rule(self, counts: Metadata) -> Metadata:
        return counts.new((self.total,), dtypes.int64)

    def forward(self, xp: Namespace, counts: Array) -> Array:
        return xp.repeat(xp.arange(self.size), counts.astype("int64"))


@public
def repeat_interleave(
    input: Tensor, repeats: Tensor | int | None = None, dim: int | None = None, *, output_size: int | None = None
) -> Tensor:
    """A copy with each element, or each slice along `dim`, repeated where it stands.

    >>> repeat_interleave(tensor([1, 2]), 3)
    tensor([1, 1, 1, 2, 2, 2])
    """
    if repeats is None:  # the input is the counts, and what is repeated is their positions
        checks.index_dtype("repeat_interleave", input)
        input, repeats = apply(Range(input._metadata.new((input.numel(),))), 0, 1), input
    input, dim = (input.flatten(), 0) if dim is None else (input, shapes.wrap_dim(dim, input.ndim))
    size = input.size(dim)
    if isinstance(repeats, Tensor):
        checks.index_dtype("repeat_interleave", repeats)
        if repeats.ndim > 1 or repeats.numel() not in (1, size):
            raise RuntimeError(f"repeats must have the same size as input along dim, which is {size}, or be one number")
        is_negative = checks.ever(repeats < 0)
        if not repeats.is_meta:
            total = int(value_of(repeats.expand(size).sum(), "size" if output_size is None else "check"))
        elif output_size is None:
            raise RuntimeError("cannot repeat_interleave a meta tensor without output_size")
        else:
            total = output_size
    else:
        repeats = shapes.whole(repeats, "repeats")
        is_negative, total = repeats < 0, repeats * size
    if is_negative:
        raise RuntimeError("repeats can not be negative")
    if output_size not in (None, total):
        raise RuntimeError(f"repeat_interleave: Invalid output_size, expected {total} but got {output_size}")
    if isinstance(repeats, Tensor):
        return input.index_select(dim, apply(RepeatPositions(size, total), repeats))
    before, after = input._metadata.shape[:dim], input._metadata.shape[dim + 1 :]
    shape = shapes.check_sizes((*before, size, repeats, *after))
    copies = apply(ExpandBackward0(shape), apply(UnsqueezeBackward0(dim + 1), input))
    return reshape(apply(CloneBackward0(copies._metadata.new()), copies), (*before, total, *after))
