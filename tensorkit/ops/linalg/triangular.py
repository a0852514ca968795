"""Solving with triangular matrices, and the logarithms of determinants: what Gaussian models need."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import return_types
from ...boundary import public
from ...core.metadata import Metadata
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array, Namespace
from ..keywords import also_named
from ..out import deliver_all
from ..results import SeveralResults, apply_several
from . import decompositions
from .decompositions import check_matrix, inverse, solve

__all__ = ["cholesky", "cholesky_inverse", "cholesky_solve", "logdet", "slogdet"]


def _as_matrices(B: Tensor, A: Tensor) -> Tensor:
    """With as many axes as A, so that `solve` cannot take it for a batch of vectors."""
    return B[(None,) * (A.ndim - B.ndim)]


@public
def solve_triangular(
    input: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False, out: Tensor | None = None
) -> Tensor:
    """`solve`, reading only one triangle of the matrix. With `unitriangular`, its diagonal counts as 1. A new tensor.

    >>> linalg.solve_triangular(tensor([[2.0, 9.0], [1.0, 4.0]]), tensor([[2.0], [9.0]]), upper=False)
    tensor([[1.],
            [2.]])
    """
    check_matrix("solve_triangular", input)
    if B.ndim < 2:
        raise RuntimeError("linalg.solve_triangular: The input tensor B must have at least 2 dimensions.")
    A = input.triu(int(unitriangular)) if upper else input.tril(-int(unitriangular))
    if unitriangular:
        A = A + A.new_ones(A.shape[-1]).diag()
    return solve(A, _as_matrices(B, A), left=left, out=out)


@public
def cholesky(input: Tensor, upper: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The older form of `linalg.cholesky`. A new tensor.

    >>> cholesky(tensor([[4.0]]))
    tensor([[2.]])
    """
    warn("torch.cholesky is deprecated in favor of torch.linalg.cholesky.", once=True)
    return decompositions.cholesky(input, upper=upper, out=out)


@public
def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The X for which `A @ X` is `input`, given the Cholesky factor of A as `input2`. A new tensor.

    >>> cholesky_solve(tensor([[8.0]]), tensor([[2.0]]))
    tensor([[2.]])
    """
    check_matrix("cholesky_solve", input2)
    if input.ndim < 2:
        raise RuntimeError(
            f"b should have at least 2 dimensions, but has {input.ndim}. Make a column with unsqueeze(1)."
        )
    lower = input2.mT if upper else input2
    lower = lower - lower.triu(1).detach()  # The other triangle is not read, but it does get a gradient.
    return solve(lower.mT, solve(lower, _as_matrices(input, lower)), out=out)


@public
def cholesky_inverse(input: Tensor, upper: bool = False, *, out: Tensor | None = None) -> Tensor:
    """The inverse of a matrix, given its Cholesky factor. A new tensor.

    >>> cholesky_inverse(tensor([[2.0]]))
    tensor([[0.2500]])
    """
    check_matrix("cholesky_inverse", input)
    return cholesky_solve(input.new_ones(input.shape[-1]).diag(), input, upper, out=out)


class LinalgSlogdetBackward0(SeveralResults):
    def prepare(self) -> None:
        super().prepare()
        self.needed_inputs = [(0, "input", 0)]  # There is no `grad_` method whose parameters could say so.

    def rule(self, input: Metadata) -> Any:
        return (input.new(input.shape[:-2]),) * 2

    def forward(self, xp: Namespace, input: Array) -> Array:
        return tuple(xp.linalg.slogdet(input))

    def backward(self, grads: Any, wanted: Sequence[object], values: Any) -> Any:
        """The sign is a step, so only the logarithm passes a gradient back."""
        return [None if grads[1] is None else grads[1][..., None, None] * inverse(values["input"]).mT]


@public
@also_named(input="A")
def linalg_slogdet(A: Tensor, *, out: Sequence[Tensor] | None = None) -> return_types.linalg_slogdet:
    """The determinant's sign and the logarithm of its size, which does not overflow. New tensors.

    >>> linalg.slogdet(tensor([[0.0, 1.0], [1.0, 0.0]])).sign
    tensor(-1.)
    """
    check_matrix("slogdet", A)
    return return_types.linalg_slogdet(*deliver_all(apply_several(LinalgSlogdetBackward0(), A), out))


@public
def slogdet(input: Tensor, *, out: Sequence[Tensor] | None = None) -> return_types.slogdet:
    """`linalg.slogdet` under its older name. New tensors.

    >>> slogdet(eye(2)).logabsdet
    tensor(0.)
    """
    return return_types.slogdet(*linalg_slogdet(input, out=out))


@public
def logdet(input: Tensor) -> Tensor:
    """The logarithm of the determinant, which is nan if that is negative. A new tensor.

    >>> logdet(2 * eye(2))
    tensor(1.3863)
    """
    sign, size = linalg_slogdet(input)
    return size.masked_fill(sign < 0, math.nan)
