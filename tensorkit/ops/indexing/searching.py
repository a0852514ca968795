"""Finding where values are, or where they belong."""

from __future__ import annotations

import math
from typing import Any

from ... import promotion, shapes
from ...boundary import public
from ...core import strides
from ...core.tensor import Tensor
from ...devices import DeviceLike, backend_for
from ...hints import Ints, Operand
from .. import checks
from ..creation.casts import beside, moved
from ..creation.factories import ones
from ..creation.from_data import as_tensor
from ..unported.apply import compute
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


def _together(first: Operand, second: Operand) -> list[Tensor]:
    """Both as tensors of one dtype."""
    dtype = promotion.result_type(first, second)
    some = checks.tensor(first if isinstance(first, Tensor) else second)
    return [
        each.to(dtype) if isinstance(each, Tensor) else beside(as_tensor(checks.number(each), dtype, "cpu"), some)
        for each in (first, second)
    ]


@public
def isin(elements: Operand, test_elements: Operand, *, invert: bool = False) -> Tensor:
    """Whether each element is one of `test_elements`. A new tensor.

    >>> isin(tensor([1, 2, 3]), tensor([3, 1]))
    tensor([ True, False,  True])
    """
    return compute(lambda xp, each, among: xp.isin(each, among, invert=invert), *_together(elements, test_elements))


@public
def searchsorted(sorted_sequence: Tensor, input: Operand, *, right: bool = False, side: str | None = None) -> Tensor:
    """Where each value would go, to keep the last axis in order: before its equals, or after if `right`. A new tensor.

    >>> searchsorted(tensor([10, 20, 30]), tensor([5, 20, 25]))
    tensor([0, 1, 2])
    """
    if side not in (None, "left", "right") or (side == "left" and right):
        raise RuntimeError(f"searchsorted(): side can only be 'left' or 'right', and must agree with right. Got {side}")
    ordered, values = _together(checks.tensor(sorted_sequence), input)
    if ordered.ndim == 1:
        side = side or ("right" if right else "left")
        return compute(lambda xp, row, array: xp.searchsorted(row, array, side), ordered, values)
    if not ordered.ndim or ordered.ndim != values.ndim or ordered.shape[:-1] != values.shape[:-1]:
        raise RuntimeError(
            "searchsorted(): the sorted tensor should have 1 dimension, or match the values in all but the last, "
            f"but they are {list(ordered.shape)} and {list(values.shape)}"
        )
    return stack([searchsorted(row, each, right=right, side=side) for row, each in zip(ordered, values, strict=True)])


@public
def bucketize(input: Operand, boundaries: Tensor, *, right: bool = False) -> Tensor:
    """The number of the bucket that each element falls in. A new tensor.

    >>> bucketize(tensor([0.5, 1.5, 9.0]), tensor([1.0, 2.0]))
    tensor([0, 1, 2])
    """
    if boundaries.ndim != 1:
        raise RuntimeError(f"boundaries tensor must be 1 dimension, but got dim({boundaries.ndim})")
    return searchsorted(boundaries, input, right=right)


@public
def argwhere(input: Tensor) -> Tensor:
    """NumPy's name for `nonzero`. A new tensor.

    >>> argwhere(tensor([0, 7]))
    tensor([[1]])
    """
    return checks.tensor(input.nonzero())


@public
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """`gather`, with the other axes broadcast. With no `dim`, both are flattened. A new tensor.

    >>> take_along_dim(tensor([[1, 9], [8, 2]]), tensor([[1], [0]]), 1)
    tensor([[9],
            [8]])
    """
    if dim is None:
        return input.flatten().gather(0, indices.flatten())
    if input.ndim != indices.ndim:
        raise RuntimeError(f"take_along_dim(): input has {input.ndim} dimensions, and indices has {indices.ndim}")
    dim = shapes.wrap_dim(dim, input.ndim)
    others = strides.broadcast(*[(*each.shape[:dim], 1, *each.shape[dim + 1 :]) for each in (input, indices)])
    shape = (*others[:dim], -1, *others[dim + 1 :])
    return input.expand(shape).gather(dim, indices.expand(shape))


@public
def unravel_index(indices: Tensor, shape: Ints) -> tuple[Tensor, ...]:
    """Turn positions in a flattened tensor into an index for each axis. New tensors.

    >>> unravel_index(tensor(5), (2, 3))
    (tensor(1), tensor(2))
    """
    checks.index_dtype("unravel_index", indices)
    sizes = shapes.integers(shape, "shape")
    return tuple(indices // math.prod(sizes[axis + 1 :]) % size for axis, size in enumerate(sizes))


def _places_of(triangle: Tensor, device: DeviceLike) -> Tensor:
    return moved(stack(triangle.nonzero(as_tuple=True)), backend_for(device), "detour")


@public
def tril_indices(row: int, col: int, offset: int = 0, *, device: DeviceLike = None) -> Tensor:
    """The rows, and under them the columns, of the places that `tril` keeps. A new tensor.

    >>> tril_indices(2, 2)
    tensor([[0, 1, 1],
            [0, 0, 1]])
    """
    return _places_of(ones(row, col, device="cpu").tril(offset), device)


@public
def triu_indices(row: int, col: int, offset: int = 0, *, device: DeviceLike = None) -> Tensor:
    """The rows, and under them the columns, of the places that `triu` keeps. A new tensor.

    >>> triu_indices(2, 2)
    tensor([[0, 0, 1],
            [0, 1, 1]])
    """
    return _places_of(ones(row, col, device="cpu").triu(offset), device)


@public
def unique_consecutive(input: Tensor, return_inverse: bool = False, return_counts: bool = False) -> Any:
    """One element for each run of equal ones; if asked, also each element's run and each run's length. New tensors.

    >>> unique_consecutive(tensor([7, 7, 3, 7]), return_counts=True)
    (tensor([7, 3, 7]), tensor([2, 1, 1]))
    """
    flat = input.flatten()
    starts = flat != flat.roll(1)
    starts[:1] = True
    runs = starts.cumsum(0) - 1
    values, extras = flat[starts], [runs.view(input.shape)] * bool(return_inverse)
    if return_counts:
        extras.append(runs.new_zeros(len(values)).index_add_(0, runs, runs.new_ones(len(runs))))
    return (values, *extras) if extras else values
