"""Eigenvalues, orthogonal bases, and what the singular values tell."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import return_types
from ...boundary import public
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types.type_info import finfo
from ...hints import Array, Namespace
from .. import checks
from ..indexing.rearranging import diag_embed
from ..results import SeveralResults
from . import decompositions
from .decompositions import check_matrix, column_major, failing_with

__all__ = ["pinverse", "svd"]


class LinalgEighBackward0(SeveralResults):
    triangle: str
    saved_results = ("eigenvalues", "eigenvectors")

    def rule(self, input: Metadata) -> Any:
        return input.new(input.shape[:-1]), column_major(input, input.shape)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.eigh(input, self.triangle)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        values, vectors = values["eigenvalues"], values["eigenvectors"]
        grad_values, grad_vectors = grads
        middle = diag_embed(values.new_zeros(values.shape) if grad_values is None else grad_values)
        if grad_vectors is not None:
            gaps = values.unsqueeze(-2) - values.unsqueeze(-1)
            gaps.diagonal(0, -2, -1).fill_(1)
            along = vectors.mT @ grad_vectors
            middle = middle + (along - along.mT) / 2 / gaps
        return [vectors @ middle @ vectors.mT]


class LinalgQrBackward0(SeveralResults):
    mode: str
    saved_results = ("Q", "R")

    def rule(self, input: Metadata) -> Any:
        *batch, rows, columns = input.shape
        inner = rows if self.mode == "complete" else min(rows, columns)
        return column_major(input, (*batch, rows, inner)), column_major(input, (*batch, inner, columns))

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.qr(input, self.mode)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        Q, R = values["Q"], values["R"]
        if R.shape[-1] != R.shape[-2]:
            raise RuntimeError("tensorkit differentiates qr only in 'reduced' mode, with no more columns than rows")
        grad_Q, grad_R = (
            like.new_zeros(like.shape) if each is None else each for each, like in zip(grads, (Q, R), strict=True)
        )
        middle = R @ grad_R.mT - grad_Q.mT @ Q
        return [(grad_Q + Q @ (middle.tril() + middle.tril(-1).mT)) @ R.inverse().mT]


@public
def eigh(A: Tensor, UPLO: str = "L") -> return_types.linalg_eigh:
    """The rising eigenvalues of a symmetric matrix, and its eigenvectors as columns, each up to sign. New tensors.

    >>> linalg.eigh(tensor([[2.0, 1.0], [1.0, 2.0]])).eigenvalues
    tensor([1., 3.])
    """
    check_matrix("eigh", A)
    if UPLO not in ("L", "U"):
        raise RuntimeError(f"Expected UPLO argument to be 'L' or 'U', but got {UPLO}")
    with failing_with("linalg.eigh: The algorithm failed to converge: the matrix is ill-conditioned or not finite."):
        return return_types.linalg_eigh(*apply(LinalgEighBackward0(UPLO), A))


@public
def eigvalsh(A: Tensor, UPLO: str = "L") -> Tensor:
    """The rising eigenvalues of a symmetric matrix. A new tensor.

    >>> linalg.eigvalsh(tensor([[2.0, 1.0], [1.0, 2.0]]))
    tensor([1., 3.])
    """
    return eigh(A, UPLO).eigenvalues


@public
def qr(A: Tensor, mode: str = "reduced") -> return_types.linalg_qr:
    """Q with orthonormal columns and upper triangular R, whose product is A. New tensors.

    >>> linalg.qr(tensor([[3.0], [4.0]])).R
    tensor([[-5.]])
    """
    check_matrix("qr", A, square=False)
    if mode not in ("reduced", "complete"):
        raise RuntimeError(f"tensorkit offers qr in the modes 'reduced' and 'complete', not {mode!r}")
    return return_types.linalg_qr(*apply(LinalgQrBackward0(mode), A))


@public
def svd(input: Tensor, some: bool = True) -> return_types.svd:
    """The older form of `linalg.svd`, which gives V where that gives its transpose. New tensors.

    >>> svd(tensor([[3.0, 0.0], [0.0, -4.0]])).S
    tensor([4., 3.])
    """
    U, S, Vh = decompositions.svd(input, not some)
    return return_types.svd(U, S, Vh.mT)


@public
def svdvals(A: Tensor) -> Tensor:
    """The singular values, largest first. A new tensor.

    >>> linalg.svdvals(tensor([[3.0, 0.0], [0.0, -4.0]]))
    tensor([4., 3.])
    """
    return decompositions.svd(A, False).S


def _above_noise(A: Tensor, values: Tensor, atol: float | None, rtol: float | None) -> Tensor:
    if rtol is None:
        rtol = 0 if atol else max(A.shape[-2:]) * finfo(A.dtype).eps
    return values > (values[..., :1] * rtol).clamp(min=atol or 0)


@public
def matrix_rank(A: Tensor, *, atol: float | None = None, rtol: float | None = None) -> Tensor:
    """How many singular values are more than rounding error. A new tensor.

    >>> linalg.matrix_rank(ones(3, 3))
    tensor(1)
    """
    return _above_noise(A, svdvals(A), atol, rtol).sum(-1)


@public
def pinv(A: Tensor, *, atol: float | None = None, rtol: float | None = None) -> Tensor:
    """The pseudo-inverse: `pinv(A) @ b` is the least-squares answer to `A @ x = b`. A new tensor.

    >>> linalg.pinv(tensor([[1.0], [1.0]]))
    tensor([[0.5000, 0.5000]])
    """
    U, S, Vh = decompositions.svd(A, False)
    return Vh.mT / S.where(_above_noise(A, S, atol, rtol), math.inf).unsqueeze(-2) @ U.mT


@public
def pinverse(input: Tensor, rcond: float = 1e-15) -> Tensor:
    """The older form of `linalg.pinv`. A new tensor.

    >>> pinverse(tensor([[1.0], [1.0]]))
    tensor([[0.5000, 0.5000]])
    """
    return pinv(input, rtol=rcond)


@public
def lstsq(A: Tensor, B: Tensor, rcond: float | None = None) -> return_types.linalg_lstsq:
    """The `solution` X that brings `A @ X` closest to B, and the `rank` of A. New tensors.

    >>> linalg.lstsq(ones(2, 1), tensor([[1.0], [4.0]])).solution
    tensor([[2.5000]])
    """
    checks.same_dtype("linalg.lstsq: Expected A and B to have the same dtype", A=A, B=checks.tensor(B))
    pseudo_inverse, is_vector = pinv(A, rtol=rcond), B.ndim == 1 or B.shape == A.shape[:-1]
    solution = (pseudo_inverse @ B.unsqueeze(-1)).squeeze(-1) if is_vector else pseudo_inverse @ B
    # PyTorch's usual method leaves the residuals and the singular values empty.
    return return_types.linalg_lstsq(solution, A.new_empty(0), matrix_rank(A, rtol=rcond), A.new_empty(0))
