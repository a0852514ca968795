"""Matrices that are assembled from vectors or from smaller matrices."""

from __future__ import annotations

import functools

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from .. import checks
from ..indexing.joining import cartesian_prod, cat
from ..views.reshaping import atleast_2d
from .factories import empty
from .ranges import arange

__all__ = ["block_diag", "combinations", "diagflat", "vander"]


@public
def block_diag(*tensors: Tensor) -> Tensor:
    """A new matrix with the given ones along its diagonal, and zeros elsewhere. A vector counts as a row.

    >>> block_diag(ones(1, 2), tensor([5.0]))
    tensor([[1., 1., 0.],
            [0., 0., 5.]])
    """
    blocks: list[Tensor] = [atleast_2d(checks.tensor(each)) for each in tensors]
    if not blocks:
        return empty(1, 0)
    if any(each.ndim > 2 for each in blocks):
        raise RuntimeError("block_diag: Input tensors must have 2 or fewer dimensions.")
    dtype = functools.reduce(dtypes.promote, [each.dtype for each in blocks])
    whole = blocks[0].new_zeros([sum(each.shape[dim] for each in blocks) for dim in (0, 1)], dtype=dtype)
    row = column = 0
    for block in blocks:
        whole[row : row + block.shape[0], column : column + block.shape[1]] = block
        row, column = row + block.shape[0], column + block.shape[1]
    return whole


@public
def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A new matrix with all the elements on one diagonal.

    >>> diagflat(tensor([[1, 2]]))
    tensor([[1, 0],
            [0, 2]])
    """
    return input.flatten().diag(offset)


@public
def vander(x: Tensor, N: int | None = None, increasing: bool = False) -> Tensor:
    """A new matrix whose `N` columns are powers of a vector, from the highest down to 0: the features of a polynomial.

    >>> vander(tensor([2, 3]), 3)
    tensor([[4, 2, 1],
            [9, 3, 1]])
    """
    count = x.numel() if N is None else shapes.whole(N, "N")
    if x.ndim != 1 or count < 0:
        raise RuntimeError(f"vander needs a one-dimensional x and N >= 0, not shape {list(x.shape)} and N={N}")
    factors = cat([x.new_ones(len(x), min(count, 1)), x.unsqueeze(1).expand(-1, max(count - 1, 0))], 1)
    return factors.cumprod(1) if increasing else factors.cumprod(1).flip(1)


@public
def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """A row for each way to choose `r` elements of a vector. A new tensor.

    >>> combinations(tensor([1, 2, 3]))
    tensor([[1, 2],
            [1, 3],
            [2, 3]])
    """
    if input.ndim != 1 or shapes.whole(r, "r") < 0:
        raise RuntimeError(f"combinations needs a 1D vector and r >= 0, not shape {list(input.shape)} and r={r}")
    if not r:
        return input.new_empty(0)
    positions = cartesian_prod(*[arange(len(input), device=input.device)] * r).view(-1, r)
    return input[positions[(positions.diff() >= int(not with_replacement)).all(1)]]
