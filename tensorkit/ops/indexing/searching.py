"""Finding where values are, or where they belong."""

from __future__ import annotations

import itertools
import math
from typing import Any, Unpack

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.basic_ops import Full
from ...core.metadata import Metadata, describe
from ...core.op import Op, apply
from ...core.pointwise import common_dtype
from ...core.tensor import Tensor
from ...data_types import promotion, type_info
from ...devices import Backend
from ...errors import dtype_errors
from ...hints import Array, Ints, Namespace, Operand, Shape
from .. import checks
from ..creation.options import Options, finish, requested
from ..keywords import also_named
from ..out import deliver
from .joining import stack

__all__ = [
    "argwhere",
    "bucketize",
    "isin",
    "searchsorted",
    "take_along_dim",
    "tril_indices",
    "triu_indices",
    "unique_consecutive",
    "unravel_index",
]

_FEW_PAIRS = 4096  # Up to here, comparing every pair is quicker than sorting.


class Search(Op):
    """Looks for one input's elements among the other's, once both have one dtype."""

    def compute_dtype(self) -> dtypes.dtype:
        return common_dtype(self.inputs)


def _as_tensors(first: Operand, second: Operand) -> tuple[Tensor, Tensor]:
    """One of the two may be a number."""
    if not isinstance(first, Tensor):
        return _as_tensors(checks.tensor(second), first)[::-1]
    if isinstance(second, Tensor):
        return first, second
    dtype, number = promotion.result_type(first, second), checks.number(second)
    value = number if dtype.is_floating_point else type_info.fitted(number, dtype)
    return first, apply(Full(first._metadata.new((), dtype)), value)


class Isin(Search):
    invert: bool

    def rule(self, elements: Metadata, test_elements: Metadata) -> Metadata:
        return elements.new(dtype=dtypes.bool_)

    def forward(self, xp: Namespace, elements: Array, test_elements: Array) -> Array:
        if elements.size * test_elements.size > _FEW_PAIRS:
            return xp.isin(elements, test_elements, invert=self.invert)
        is_found = (elements[..., None] == test_elements.ravel()).any(-1)
        return ~is_found if self.invert else is_found


@public
@also_named(element="elements", test_element="test_elements")
def isin(
    elements: Operand,
    test_elements: Operand,
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Whether each element is one of `test_elements`. A new tensor.

    >>> isin(tensor([1, 2, 3]), tensor([3, 1]))
    tensor([ True, False,  True])
    """
    return deliver(apply(Isin(bool(invert)), *_as_tensors(elements, test_elements)), out)


class Searchsorted(Search):
    side: str

    def rule(self, rows: Metadata, values: Metadata) -> Metadata:
        if rows.ndim != 1 and (not rows.ndim or rows.ndim != values.ndim or rows.shape[:-1] != values.shape[:-1]):
            raise RuntimeError(
                "searchsorted(): the sorted tensor should have 1 dimension, or match the values in all but the last, "
                f"but they are {list(rows.shape)} and {list(values.shape)}"
            )
        return values.new(dtype=dtypes.int64)

    def forward(self, xp: Namespace, rows: Array, values: Array) -> Array:
        if rows.ndim == 1:
            return xp.searchsorted(rows, values, self.side)
        result = self.backend.empty(self.result)
        for row in itertools.product(*map(range, rows.shape[:-1])):
            result[row] = xp.searchsorted(rows[row], values[row], self.side)
        return result


@public
def searchsorted(
    sorted_sequence: Tensor,
    input: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Where each value would go, to keep the last axis in order: before its equals, or after if `right`. A new tensor.

    >>> searchsorted(tensor([10, 20, 30]), tensor([5, 20, 25]))
    tensor([0, 1, 2])
    """
    if side not in (None, "left", "right") or (side == "left" and right):
        raise RuntimeError(f"searchsorted(): side can only be 'left' or 'right', and must agree with right. Got {side}")
    op = Searchsorted(side or ("right" if right else "left"))
    if sorter is not None:  # the indices that put the sequence in order
        if sorter.shape != sorted_sequence.shape:
            raise RuntimeError(
                f"searchsorted(): boundary and sorter must have the same size, "
                f"not {list(sorted_sequence.shape)} and {list(sorter.shape)}"
            )
        sorted_sequence = sorted_sequence.gather(-1, sorter)
    places = apply(op, *_as_tensors(checks.tensor(sorted_sequence), input))
    return deliver(places.int() if out_int32 else places, out)


@public
def bucketize(
    input: Operand, boundaries: Tensor, *, out_int32: bool = False, right: bool = False, out: Tensor | None = None
) -> Tensor:
    """The number of the bucket that each element falls in. A new tensor.

    >>> bucketize(tensor([0.5, 1.5, 9.0]), tensor([1.0, 2.0]))
    tensor([0, 1, 2])
    """
    if boundaries.ndim != 1:
        raise RuntimeError(f"boundaries tensor must be 1 dimension, but got dim({boundaries.ndim})")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right, out=out)


@public
def argwhere(input: Tensor) -> Tensor:
    """NumPy's name for `nonzero`. A new tensor.

    >>> argwhere(tensor([0, 7]))
    tensor([[1]])
    """
    return checks.tensor(input.nonzero())


@public
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None, *, out: Tensor | None = None) -> Tensor:
    """`gather`, with the other axes broadcast. With no `dim`, both are flattened. A new tensor.

    >>> take_along_dim(tensor([[1, 9], [8, 2]]), tensor([[1], [0]]), 1)
    tensor([[9],
            [8]])
    """
    if dim is None:
        return deliver(input.flatten().gather(0, indices.flatten()), out)
    if input.ndim != indices.ndim:
        raise RuntimeError(f"take_along_dim(): input has {input.ndim} dimensions, and indices has {indices.ndim}")
    dim = shapes.wrap_dim(dim, input.ndim)
    others = strides.broadcast(*[(*each.shape[:dim], 1, *each.shape[dim + 1 :]) for each in (input, indices)])
    shape = (*others[:dim], -1, *others[dim + 1 :])
    from_start = indices.where(indices >= 0, indices + input.shape[dim])
    return deliver(input.expand(shape).gather(dim, from_start.expand(shape)), out)


@public
def unravel_index(indices: Tensor, shape: Ints) -> tuple[Tensor, ...]:
    """Turn positions in a flattened tensor into an index for each axis. They are views of one new tensor.

    >>> unravel_index(tensor(5), (2, 3))
    (tensor(1), tensor(2))
    """
    checks.index_dtype("unravel_index", indices)
    sizes = shapes.integers(shape, "shape")
    if not sizes:
        return ()
    steps = [math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))]
    return stack([indices // step % size for step, size in zip(steps, sizes, strict=True)], -1).unbind(-1)


class TriangleIndices(Op):
    shape: Shape
    offset: int
    is_lower: bool
    target: Backend

    def choose_backend(self) -> Backend:
        return self.target

    def rule(self) -> Metadata:
        rows, columns = shapes.check_sizes(self.shape)
        # In row r, the line between the two triangles is just before column r + boundary.
        self.boundary = max(-rows, min(self.offset + self.is_lower, columns))
        below = sum(max(0, min(row + self.boundary, columns)) for row in range(rows))
        return describe(dtypes.int64, (2, below if self.is_lower else rows * columns - below), self.target)

    def forward(self, xp: Namespace) -> Array:
        rows, columns = self.shape
        is_below = np.arange(columns) < np.arange(self.boundary, self.boundary + rows)[:, None]
        return self.backend.from_host(np.array((is_below if self.is_lower else ~is_below).nonzero()), "detour")


def _triangle_indices(row: int, col: int, offset: int, is_lower: bool, options: Options) -> Tensor:
    shape, wanted = shapes.integers((row, col)), requested((), dtypes.int64, **options)
    if wanted.dtype not in (dtypes.int64, dtypes.int32):
        raise dtype_errors.not_implemented("tril_indices" if is_lower else "triu_indices", wanted.dtype)
    wanted.backend.check_room(shape[0] * shape[1])  # for the mask
    indices = apply(TriangleIndices(shape, shapes.whole(offset, "offset"), is_lower, wanted.backend))
    return finish(indices.to(wanted.dtype), options)


@public
def tril_indices(row: int, col: int, offset: int = 0, **options: Unpack[Options]) -> Tensor:
    """The rows, and under them the columns, of the places that `tril` keeps. A new tensor.

    >>> tril_indices(2, 2)
    tensor([[0, 1, 1],
            [0, 0, 1]])
    """
    return _triangle_indices(row, col, offset, True, options)


@public
def triu_indices(row: int, col: int, offset: int = 0, **options: Unpack[Options]) -> Tensor:
    """The rows, and under them the columns, of the places that `triu` keeps. A new tensor.

    >>> triu_indices(2, 2)
    tensor([[0, 0, 1],
            [0, 1, 1]])
    """
    return _triangle_indices(row, col, offset, False, options)


class RunStarts(Op):
    """Whether each element of a vector, or each slice along the first axis, differs from the one before it."""

    def rule(self, input: Metadata) -> Metadata:
        return input.new(input.shape[:1], dtypes.bool_)

    def forward(self, xp: Namespace, input: Array) -> Array:
        starts, differs = xp.ones(input.shape[:1], bool), input[1:] != input[:-1]
        starts[1:] = differs.any(tuple(range(1, input.ndim))) if input.ndim > 1 else differs
        return starts


@public
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """One element, or slice along `dim`, for each run of equal ones. New tensors.

    If asked, it also gives each element's run and each run's length.

    >>> unique_consecutive(tensor([7, 7, 3, 7]), return_counts=True)
    (tensor([7, 3, 7]), tensor([2, 1, 1]))
    """
    if dim is not None and not input.ndim:
        raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
    slices = input.flatten() if dim is None else input.movedim(dim, 0).contiguous()
    starts = apply(RunStarts(), slices)
    values = slices[starts] if dim is None else slices[starts].movedim(0, dim)
    if not (return_inverse or return_counts):
        return values
    runs = starts.cumsum(0) - 1
    extras = [runs.view(input.shape) if dim is None else runs] if return_inverse else []
    if return_counts:
        extras.append(runs.new_zeros(values.shape[dim or 0]).index_add_(0, runs, runs.new_ones(len(runs))))
    return values, *extras
