"""Inverting, solving and factorising matrices, or batches of them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ... import layouts, return_types
from ...boundary import public
from ...core import strides
from ...core.graph import Gradients
from ...core.tensor import Tensor
from ...devices import carefully
from ...hints import Array, Namespace, Shape
from .. import checks
from ..out import deliver, deliver_all
from ..unported.apply import apply, as_result
from ..unported.history import is_tracked, record
from ..unported.node import Node

__all__ = ["det", "inverse"]


class LinAlgError(RuntimeError):
    """A matrix is singular, or otherwise unfit for what was asked."""


def check_matrix(name: str, A: Tensor, square: bool = True) -> None:
    if A._array.ndim < 2:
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


def _factorise(failure: str, node: Node, *inputs: Tensor, strides: Shape | None) -> Tensor:
    with failing_with(failure):
        return apply(node, *inputs, strides=strides)


def as_factors(node: Node, A: Tensor, **arrays: Array) -> list[Tensor]:
    """Make tensors of the several results of one node, which saves them all."""
    results = [
        as_result(each, A.dtype, A._backend, layouts.column_major(each.shape) if each.ndim == A.ndim else None)
        for each in arrays.values()
    ]
    if is_tracked(A):
        node = record(node, (A,))
        for index, (name, each) in enumerate(zip(arrays, results, strict=True)):
            node.attach(each, index)
            node.save_result(each, name, index)
    return results


_SINGULAR = "because the input matrix is singular.\nSome row is a combination of the others, so the determinant is 0."


class LinalgInvExBackward0(Node):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.inv(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return -result.mT @ grad @ result.mT


@public
def inverse(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The inverse of a square matrix. A new tensor.

    >>> linalg.inv(tensor([[2.0, 0.0], [1.0, 4.0]]))
    tensor([[ 0.5000,  0.0000],
            [-0.1250,  0.2500]])
    """
    check_matrix("inv", A)
    failure = f"linalg.inv: the inversion could not be completed {_SINGULAR}"
    return deliver(_factorise(failure, LinalgInvExBackward0(), A, strides=layouts.column_major(A.shape)), out)


class LinalgDetBackward0(Node):
    """As in PyTorch, an exactly singular matrix gets a gradient of 0, although its cofactors need not be."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.det(input)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        if input.shape[-1] == 1:
            return grad[..., None, None]
        invertible = input.where(result[..., None, None] != 0, input.new_ones(input.shape[-1]).diag())
        return (grad * result)[..., None, None] * inverse(invertible).mT


@public
def det(A: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The determinant of a square matrix. A new tensor.

    >>> det(tensor([[2.0, 0.0], [1.0, 4.0]]))
    tensor(8.)
    """
    check_matrix("det", A)
    return deliver(apply(LinalgDetBackward0(), A), out)


class LinalgSolveExBackward0(Node):
    is_vector: bool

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
    layout = None if is_vector else layouts.column_major(strides.broadcast(A.shape[:-2], B.shape[:-2]) + B.shape[-2:])
    failure = f"linalg.solve: The solver failed {_SINGULAR}"
    return deliver(_factorise(failure, LinalgSolveExBackward0(is_vector), A, B, strides=layout), out)


class LinalgCholeskyExBackward0(Node):
    upper: bool

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.linalg.cholesky(input, upper=self.upper)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        lower, grad = (result.mT, grad.mT) if self.upper else (result, grad)
        inner = lower.mT @ grad
        symmetric = (inner.tril() + inner.tril(-1).mT) / 2
        undo = inverse(lower)
        return undo.mT @ symmetric @ undo


@public
def cholesky(A: Tensor, *, upper: bool = False, out: Tensor | None = None) -> Tensor:
    """The lower triangular L for which `L @ L.mT` is a symmetric, positive-definite matrix. A new tensor.

    >>> linalg.cholesky(tensor([[4.0, 2.0], [2.0, 10.0]]))
    tensor([[2., 0.],
            [1., 3.]])
    """
    check_matrix("cholesky", A)
    failure = "linalg.cholesky: The factorization could not be completed because the input is not positive-definite"
    return deliver(_factorise(failure, LinalgCholeskyExBackward0(upper), A, strides=layouts.column_major(A.shape)), out)


class LinalgSvdBackward0(Node):
    result_count = 3

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Any) -> Gradients:
        U, S, Vh = values.values()
        grad_U, grad_S, grad_Vh = grads
        rank = S.shape[-1]
        U, Vh = U[..., :rank], Vh[..., :rank, :]
        total = U * (S.new_zeros(S.shape) if grad_S is None else grad_S).unsqueeze(-2) @ Vh
        if grad_U is not None:
            total = total + self.turning(U, grad_U[..., :rank], S) @ Vh
        if grad_Vh is not None:
            total = total + U @ self.turning(Vh.mT, grad_Vh[..., :rank, :].mT, S).mT
        return [total]

    @staticmethod
    def turning(basis: Tensor, grad: Tensor, S: Tensor) -> Tensor:
        """What turning one set of singular vectors contributes: among themselves, and out of the space they span."""
        values = S.unsqueeze(-2)
        gaps = values**2 - values.mT**2
        gaps.diagonal(0, -2, -1).fill_(1)
        along = basis.mT @ grad
        within = basis @ ((along - along.mT) / gaps * values)
        return within if basis.shape[-2] == basis.shape[-1] else within + (grad - basis @ along) / values


@public
def svd(A: Tensor, full_matrices: bool = True, *, out: Sequence[Tensor] | None = None) -> return_types.linalg_svd:
    """The singular value decomposition `U @ diag(S) @ Vh`. New tensors.

    >>> linalg.svd(tensor([[3.0, 0.0], [0.0, -4.0]])).S
    tensor([4., 3.])
    """
    check_matrix("svd", A, square=False)
    failure = "linalg.svd: The algorithm failed to converge because the input matrix contained non-finite values."
    if not A.isfinite().all():
        raise LinAlgError(failure)
    largest = A.numel() + full_matrices * max(A.shape[-2:]) ** 2
    with failing_with("linalg.svd: The algorithm failed to converge because the input matrix is ill-conditioned."):
        U, S, Vh = carefully(A._backend, largest, A._backend.xp.linalg.svd, A._array, full_matrices)
    return return_types.linalg_svd(*deliver_all(as_factors(LinalgSvdBackward0(), A, U=U, S=S, Vh=Vh), out))
