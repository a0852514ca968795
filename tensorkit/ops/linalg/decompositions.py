"""Inverting, solving and factorizing matrices, or batches of them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ... import layouts, return_types
from ...boundary import public
from ...core import strides
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Shape
from .. import checks
from ..keywords import also_named
from ..out import deliver, deliver_all
from ..results import SeveralResults, apply_several

__all__ = ["det", "inverse"]


class LinAlgError(RuntimeError):
    """A matrix is singular, or otherwise unfit for what was asked."""


def check_matrix(name: str, A: Tensor, square: bool = True) -> None:
    if A._metadata.ndim < 2:
        raise RuntimeError(f"linalg.{name}: The input tensor A must have at least 2 dimensions.")
    if square and A.shape[-1] != A.shape[-2]:
        raise RuntimeError(
            f"linalg.{name}: A must be batches of square matrices, but they are {A.shape[-2]} by {A.shape[-1]} matrices"
        )
    checks.floating(A, f"linalg.{name}: Expected a floating point or complex tensor as input. Got {A.dtype._old_name}")
    if A.dtype._is_half:
        raise RuntimeError(f"linalg.{name}: Low precision dtypes not supported. Convert the tensor with .float().")


@contextlib.contextmanager
def failing_with(message: str) -> Iterator[None]:
    try:
        yield
    except np.linalg.LinAlgError:
        raise LinAlgError(message) from None


def column_major(like: Metadata, shape: Shape) -> Metadata:
    return like.new(shape, strides=layouts.column_major(shape))


_SINGULAR = "because the input matrix is singular.\nSome row is a combination of the others, so the determinant is 0."


class LinalgInvExBackward0(Op):
    def rule(self, input: Metadata) -> Metadata:
        return column_major(input, input.shape)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.inv(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -result.mT @ grad @ result.mT


@public
@also_named(input="A")
def inverse(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse of a square matrix. A new tensor.

    >>> linalg.inv(tensor([[2.0, 0.0], [1.0, 4.0]]))
    tensor([[ 0.5000,  0.0000],
            [-0.1250,  0.2500]])
    """
    check_matrix("inv", A)
    with failing_with(f"linalg.inv: the inversion could not be completed {_SINGULAR}"):
        return deliver(apply(LinalgInvExBackward0(), A), out)


class LinalgDetBackward0(Op):
    """As in PyTorch, an exactly singular matrix gets a gradient of 0, although its cofactors need not be."""

    def rule(self, input: Metadata) -> Metadata:
        return input.new(input.shape[:-2])

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.det(input)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        if input.shape[-1] == 1:
            return grad[..., None, None]
        invertible = input.where(result[..., None, None] != 0, input.new_ones(input.shape[-1]).diag())
        return (grad * result)[..., None, None] * inverse(invertible).mT


@public
@also_named(input="A")
def det(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The determinant of a square matrix. A new tensor.

    >>> det(tensor([[2.0, 0.0], [1.0, 4.0]]))
    tensor(8.)
    """
    check_matrix("det", A)
    return deliver(apply(LinalgDetBackward0(), A), out)


class LinalgSolveExBackward0(Op):
    is_vector: bool

    def rule(self, A: Metadata, B: Metadata) -> Metadata:
        if self.is_vector:
            shape = strides.broadcast(A.shape[:-2], B.shape[:-1]) + B.shape[-1:]
            return column_major(A, shape) if len(shape) > 1 else A.new(shape)
        return column_major(A, strides.broadcast(A.shape[:-2], B.shape[:-2]) + B.shape[-2:])

    def forward(self, xp: Namespace, A: Array, B: Array) -> Array:
        return xp.linalg.solve(A, B[..., None])[..., 0] if self.is_vector else xp.linalg.solve(A, B)

    def as_matrices(self, input: Tensor) -> Tensor:
        return input.unsqueeze(-1) if self.is_vector else input

    def grad_A(self, grad: Tensor, A: Tensor, result: Tensor) -> Tensor:
        return -self.as_matrices(self.grad_B(grad, A)) @ self.as_matrices(result).mT

    def grad_B(self, grad: Tensor, A: Tensor) -> Tensor:
        return apply(LinalgSolveExBackward0(self.is_vector), A.mT, grad)


@public
def solve(A: Tensor, B: Tensor, *, left: bool = True, out: Tensor | None = None) -> Tensor:
    """The X for which `A @ X` is B, or with `left=False` for which `X @ A` is. A new tensor.

    >>> linalg.solve(tensor([[2.0, 0.0], [1.0, 4.0]]), tensor([2.0, 9.0]))
    tensor([1., 2.])
    """
    check_matrix("solve", A)
    checks.same_dtype("linalg.solve: Expected A and B to have the same dtype", A=A, B=checks.tensor(B))
    is_vector = B.ndim == 1 or B.shape == A.shape[:-1]
    if not left and not is_vector:
        return deliver(solve(A.mT, B.mT).mT, out)
    if not B.ndim or not left or B.shape[-1 if is_vector else -2] != A.shape[-1]:
        equation = "AX = B" if left else "XA = B"
        raise RuntimeError(
            f"linalg.solve: Incompatible shapes of A and B for the equation {equation}: "
            f"{list(A.shape)} and {list(B.shape)}"
        )
    with failing_with(f"linalg.solve: The solver failed {_SINGULAR}"):
        return deliver(apply(LinalgSolveExBackward0(is_vector), A, B), out)


class LinalgCholeskyExBackward0(Op):
    upper: bool

    def rule(self, input: Metadata) -> Metadata:
        return column_major(input, input.shape)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.cholesky(input, upper=self.upper)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        lower, grad = (result.mT, grad.mT) if self.upper else (result, grad)
        inner = lower.mT @ grad
        symmetric = (inner.tril() + inner.tril(-1).mT) / 2
        lower_inverse = inverse(lower)
        return lower_inverse.mT @ symmetric @ lower_inverse


@public
@also_named(input="A")
def cholesky(A: Tensor, *, upper: bool = False, out: Tensor | None = None) -> Tensor:
    """The lower triangular L for which `L @ L.mT` is a symmetric, positive-definite matrix. A new tensor.

    >>> linalg.cholesky(tensor([[4.0, 2.0], [2.0, 10.0]]))
    tensor([[2., 0.],
            [1., 3.]])
    """
    check_matrix("cholesky", A)
    failure = "linalg.cholesky: The factorization could not be completed because the input is not positive-definite"
    with failing_with(failure):
        return deliver(apply(LinalgCholeskyExBackward0(bool(upper)), A), out)


class LinalgSvdBackward0(SeveralResults):
    full_matrices: bool
    saved_results = ("U", "S", "Vh")

    def rule(self, input: Metadata) -> Any:
        *batch, rows, columns = input.shape
        rank = min(rows, columns)
        left, right = (rows, columns) if self.full_matrices else (rank, rank)
        U, Vh = column_major(input, (*batch, rows, left)), column_major(input, (*batch, right, columns))
        return U, input.new((*batch, rank)), Vh

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.svd(input, self.full_matrices)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        U, S, Vh = values["U"], values["S"], values["Vh"]
        grad_U, grad_S, grad_Vh = grads
        rank = S.shape[-1]
        U, Vh = U[..., :rank], Vh[..., :rank, :]
        total = U * (S.new_zeros(S.shape) if grad_S is None else grad_S).unsqueeze(-2) @ Vh
        if grad_U is not None:
            total = total + self.rotation(U, grad_U[..., :rank], S) @ Vh
        if grad_Vh is not None:
            total = total + U @ self.rotation(Vh.mT, grad_Vh[..., :rank, :].mT, S).mT
        return [total]

    @staticmethod
    def rotation(basis: Tensor, grad: Tensor, S: Tensor) -> Tensor:
        """What rotating one set of singular vectors contributes: among themselves, and out of the space they span."""
        values = S.unsqueeze(-2)
        gaps = values**2 - values.mT**2
        gaps.diagonal(0, -2, -1).fill_(1)
        along = basis.mT @ grad
        within = basis @ ((along - along.mT) / gaps * values)
        return within if basis.shape[-2] == basis.shape[-1] else within + (grad - basis @ along) / values


@public
def svd(
    A: Tensor, full_matrices: bool = True, *, driver: str | None = None, out: Sequence[Tensor] | None = None
) -> return_types.linalg_svd:
    """The singular value decomposition `U @ diag(S) @ Vh`. New tensors.

    >>> linalg.svd(tensor([[3.0, 0.0], [0.0, -4.0]])).S
    tensor([4., 3.])
    """
    check_matrix("svd", A, square=False)
    if driver is not None and not (A.is_cuda and driver in ("gesvd", "gesvdj", "gesvda")):
        raise RuntimeError("linalg.svd: `driver=` is only supported on CUDA inputs, as gesvd, gesvdj or gesvda")
    failure = "linalg.svd: The algorithm failed to converge because the input matrix contained non-finite values."
    if checks.ever(~A.isfinite()):
        raise LinAlgError(failure)
    with failing_with("linalg.svd: The algorithm failed to converge because the input matrix is ill-conditioned."):
        return return_types.linalg_svd(*deliver_all(apply_several(LinalgSvdBackward0(bool(full_matrices)), A), out))
