"""Computing lengths, and the distances between all pairs of points without holding all of their differences."""

from __future__ import annotations

import math

from ...core import strides
from ...core.metadata import Metadata
from ...core.op import Op
from ...core.tensor import Tensor
from ...devices import META
from ...hints import Array, Namespace, Shape
from .. import checks
from ..indexing.joining import cat

_BLOCK = 2**17  # How many differences are held at once.
_MOST_WIDENED = 32768  # elements. For more, float64 would cost more time than the last digit is worth.


def vector_norm_of(xp: Namespace, input: Array, ord: float, dims: Shape, keepdim: bool) -> Array:
    if ord == 2:
        if input.size > _MOST_WIDENED:
            return xp.sqrt(xp.total(input * input, dims, keepdim))
        wide = input.astype("float64")
        return xp.asarray(xp.sqrt(xp.add.reduce(wide * wide, dims, keepdims=keepdim)), input.dtype)
    sizes = xp.abs(input)
    if math.isinf(ord):
        return (sizes.max if ord > 0 else sizes.min)(dims, keepdims=keepdim)
    if ord == 0:
        return (sizes != 0).sum(dims, keepdims=keepdim)
    if ord == 1:
        return sizes.sum(dims, "float64", keepdims=keepdim)
    return (sizes.astype("float64") ** ord).sum(dims, keepdims=keepdim) ** (1 / ord)


class CdistBackward0(Op):
    """It takes a few rows of `x1` at a time. Where two points meet, the gradient is 0."""

    scalars = ("p",)

    def rule(self, x1: Metadata, x2: Metadata, p: Metadata) -> Metadata:
        checks.floating(x1, "cdist only supports floating-point dtypes")
        checks.floating(x2, "cdist only supports floating-point dtypes")
        batch = strides.broadcast(x1.shape[:-2], x2.shape[:-2])
        dtype = x1.dtype if x1.dtype.itemsize >= x2.dtype.itemsize else x2.dtype
        return x1.new((*batch, x1.shape[-2], x2.shape[-2]), dtype)

    def blocks(self, row_count: int) -> list[slice]:
        if self.backend is META:  # It takes no memory.
            return [slice(None)]
        per_row = self.result.numel * self.input_shape[-1] // max(row_count, 1)
        step = max(_BLOCK // max(per_row, 1), 1)
        return [slice(start, start + step) for start in range(0, max(row_count, 1), step)]

    def forward(self, xp: Namespace, x1: Array, x2: Array, p: float) -> Array:
        result = self.backend.empty(self.result)
        if not (x1.size and x2.size):
            result.fill(0)
            return result
        for rows in self.blocks(x1.shape[-2]):
            differences = x1[..., rows, None, :] - x2[..., None, :, :]
            result[..., rows, :] = vector_norm_of(xp, differences, p, (result.ndim,), False)
        return result

    def grad_x1(self, grad: Tensor, x1: Tensor, x2: Tensor, result: Tensor, p: float) -> Tensor:
        """Each point is pulled along its differences from all the others."""
        parts = []
        for rows in self.blocks(x1.shape[-2]):
            derivatives = _derivatives(x1[..., rows, None, :] - x2[..., None, :, :], result[..., rows, :, None], p)
            parts.append((grad[..., rows, :, None] * derivatives).sum(-2))
        return cat(parts, -2)

    def grad_x2(self, grad: Tensor, x1: Tensor, x2: Tensor, result: Tensor, p: float) -> Tensor:
        return self.grad_x1(grad.mT, x2, x1, result.mT, p)


def _derivatives(differences: Tensor, distances: Tensor, p: float) -> Tensor:
    if p in (0, 1):
        return differences.sign() * p
    if p == math.inf:
        return differences.sign() * (differences.abs() == distances)
    ratios = differences / distances.masked_fill(distances == 0, 1)
    return ratios if p == 2 else ratios.sign() * ratios.abs().masked_fill(ratios == 0, 1) ** (p - 1)


class EuclideanDistBackward0(CdistBackward0):
    """From |a - b|² = |a|² - 2 a·b + |b|². One matrix product is far quicker, but close points lose their digits."""

    def forward(self, xp: Namespace, x1: Array, x2: Array, p: float) -> Array:
        squares = (x1 * -2) @ x2.swapaxes(-1, -2)
        squares += (x1 * x1).sum(-1)[..., :, None]
        squares += (x2 * x2).sum(-1)[..., None, :]
        xp.maximum(squares, xp.constant(0, squares.dtype), out=squares)
        xp.sqrt(squares, out=squares)
        return squares

    def grad_x1(self, grad: Tensor, x1: Tensor, x2: Tensor, result: Tensor, p: float) -> Tensor:
        pulls = grad / result.masked_fill(result == 0, math.inf)
        return pulls.sum(-1, keepdim=True) * x1 - pulls @ x2.to(pulls.dtype)
