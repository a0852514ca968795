"""Eigenvalues, orthogonal bases, and what the singular values tell."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import return_types
from ...boundary import public
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.tensor import Tensor
from ...data_types.type_info import finfo
from ...hints import Array, Namespace, Operand
from .. import checks
from ..indexing.joining import cat
from ..indexing.rearranging import diag_embed
from ..keywords import also_named
from ..out import deliver, deliver_all
from ..results import SeveralResults, apply_several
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
        if Q.shape[-1] > R.shape[-1]:
            raise RuntimeError("The QR decomposition is not differentiable when mode='complete' and nrows > ncols")
        grad_Q, grad_R = (
            like.new_zeros(like.shape) if each is None else each for each, like in zip(grads, (Q, R), strict=True)
        )
        # Q follows from the first columns alone. Any further columns of R are Q.mT times those of the input.
        side = R.shape[-2]
        grad_Q = grad_Q + Q @ R[..., side:] @ grad_R[..., side:].mT
        middle = R[..., :side] @ grad_R[..., :side].mT - grad_Q.mT @ Q
        first = (grad_Q + Q @ (middle.tril() + middle.tril(-1).mT)) @ R[..., :side].inverse().mT
        return [cat([first, Q @ grad_R[..., side:]], -1)]


@public
@also_named(input="A")
def eigh(A: Tensor, UPLO: str = "L", *, out: Sequence[Tensor] | None = None) -> return_types.linalg_eigh:
    """The rising eigenvalues of a symmetric matrix, and its eigenvectors as columns, each up to sign. New tensors.

    >>> linalg.eigh(tensor([[2.0, 1.0], [1.0, 2.0]])).eigenvalues
    tensor([1., 3.])
    """
    check_matrix("eigh", A)
    if UPLO not in ("L", "U"):
        raise RuntimeError(f"Expected UPLO argument to be 'L' or 'U', but got {UPLO}")
    with failing_with("linalg.eigh: The algorithm failed to converge: the matrix is ill-conditioned or not finite."):
        return return_types.linalg_eigh(*deliver_all(apply_several(LinalgEighBackward0(UPLO), A), out))


@public
@also_named(input="A")
def eigvalsh(A: Tensor, UPLO: str = "L", *, out: Tensor | None = None) -> Tensor:
    """The rising eigenvalues of a symmetric matrix. A new tensor.

    >>> linalg.eigvalsh(tensor([[2.0, 1.0], [1.0, 2.0]]))
    tensor([1., 3.])
    """
    return deliver(eigh(A, UPLO).eigenvalues, out)


@public
def qr(A: Tensor, mode: str = "reduced", *, out: Sequence[Tensor] | None = None) -> return_types.linalg_qr:
    """Q with orthonormal columns and upper triangular R, whose product is A. New tensors.

    >>> linalg.qr(tensor([[3.0], [4.0]])).R
    tensor([[-5.]])
    """
    check_matrix("qr", A, square=False)
    if mode not in ("reduced", "complete", "r"):
        raise RuntimeError(f"qr received unrecognized mode {mode!r}. Use 'reduced', 'complete', or 'r' for R alone.")
    Q, R = apply_several(LinalgQrBackward0("reduced" if mode == "r" else mode), A)
    return return_types.linalg_qr(*deliver_all((A.new_empty(0) if mode == "r" else Q, R), out))


@public
def svd(
    input: Tensor, some: bool = True, compute_uv: bool = True, *, out: Sequence[Tensor] | None = None
) -> return_types.svd:
    """The older form of `linalg.svd`, which gives V where that gives its transpose. New tensors.

    >>> svd(tensor([[3.0, 0.0], [0.0, -4.0]])).S
    tensor([4., 3.])
    """
    U, S, Vh = decompositions.svd(input, not (some and compute_uv))
    if not compute_uv:
        U, Vh = U.new_zeros(U.shape), Vh.new_zeros(Vh.shape).mT
    return return_types.svd(*deliver_all((U, S, Vh.mT), out))


@public
def svdvals(A: Tensor, *, driver: str | None = None, out: Tensor | None = None) -> Tensor:
    """The singular values, largest first. A new tensor.

    >>> linalg.svdvals(tensor([[3.0, 0.0], [0.0, -4.0]]))
    tensor([4., 3.])
    """
    return deliver(decompositions.svd(A, False, driver=driver).S, out)


def _tolerance(given: Operand, A: Tensor) -> Tensor:
    """It can be a tensor, with a value for each matrix."""
    return given.to(A.dtype) if isinstance(given, Tensor) else A.new_full((), given)


def _above_noise(A: Tensor, values: Tensor, atol: Operand | None, rtol: Operand | None) -> Tensor:
    absolute = _tolerance(0 if atol is None else atol, A)
    if rtol is None:
        rtol = (absolute <= 0).to(A.dtype) * (max(A.shape[-2:]) * finfo(A.dtype).eps)
    return values > (values[..., :1] * _tolerance(rtol, A).unsqueeze(-1)).maximum(absolute.unsqueeze(-1))


def _symmetric(A: Tensor) -> Tensor:
    """With `hermitian=True` only the lower triangle is read, but the gradient is as if both were."""
    check_matrix("eigh", A)
    return A + (A.tril(-1).mT - A.triu(1)).detach()


@public
@also_named(input="A")
def matrix_rank(
    A: Tensor,
    tol: Operand | None = None,
    hermitian: bool = False,
    *,
    atol: Operand | None = None,
    rtol: Operand | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """How many singular values are more than rounding error. A new tensor.

    >>> linalg.matrix_rank(ones(3, 3))
    tensor(1)
    """
    if tol is not None:
        if atol is not None or rtol is not None:
            raise TypeError("matrix_rank() takes tol, or else atol and rtol")
        atol, rtol = tol, 0
    return deliver(_above_noise(A, svdvals(_symmetric(A) if hermitian else A), atol, rtol).sum(-1), out)


@public
@also_named(input="A")
def pinv(
    A: Tensor,
    rcond: Operand | None = None,
    hermitian: bool = False,
    *,
    atol: Operand | None = None,
    rtol: Operand | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The pseudo-inverse: `pinv(A) @ b` is the least-squares answer to `A @ x = b`. A new tensor.

    >>> linalg.pinv(tensor([[1.0], [1.0]]))
    tensor([[0.5000, 0.5000]])
    """
    if rcond is not None:
        if atol is not None or rtol is not None:
            raise TypeError("pinv() takes rcond, or else atol and rtol")
        rtol = rcond
    U, S, Vh = decompositions.svd(_symmetric(A) if hermitian else A, False)
    return deliver(Vh.mT / S.where(_above_noise(A, S, atol, rtol), math.inf).unsqueeze(-2) @ U.mT, out)


@public
def pinverse(input: Tensor, rcond: float = 1e-15) -> Tensor:
    """The older form of `linalg.pinv`. A new tensor.

    >>> pinverse(tensor([[1.0], [1.0]]))
    tensor([[0.5000, 0.5000]])
    """
    return pinv(input, rtol=rcond)


@public
@also_named(input="A", b="B")
def lstsq(
    A: Tensor, B: Tensor, rcond: float | None = None, *, driver: str | None = None, out: Sequence[Tensor] | None = None
) -> return_types.linalg_lstsq:
    """The `solution` X that brings `A @ X` closest to B, and the `rank` of A. New tensors.

    The method is always the same here. As in PyTorch, the `driver` decides which of the other results are left empty.

    >>> linalg.lstsq(ones(2, 1), tensor([[1.0], [4.0]])).solution
    tensor([[2.5000]])
    """
    checks.same_dtype("linalg.lstsq: Expected A and B to have the same dtype", A=A, B=checks.tensor(B))
    if driver not in (None, "gels", "gelsy", "gelsd", "gelss"):
        raise RuntimeError(f"linalg.lstsq: parameter `driver` should be one of gels, gelsy, gelsd, gelss, not {driver}")
    is_vector = B.ndim == 1 or B.shape == A.shape[:-1]
    columns = B.unsqueeze(-1) if is_vector else B
    solution, rank = (columns.mT @ pinv(A, rtol=rcond).mT).mT, matrix_rank(A, rtol=rcond)
    has_residuals = driver not in (None, "gelsy") and A.shape[-2] > A.shape[-1] and (rank == A.shape[-1]).all()
    results = (
        solution.squeeze(-1) if is_vector else solution,
        (A @ solution - columns).square().sum(-2) if has_residuals else A.new_empty(0),
        rank.new_empty(0) if driver == "gels" else rank,
        svdvals(A.detach()) if driver in ("gelsd", "gelss") else A.new_empty(0),
    )
    return return_types.linalg_lstsq(*deliver_all(results, out))
