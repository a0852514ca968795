"""The kin of `addmm`: `beta * input + alpha * product`, for the other products."""

from __future__ import annotations

from ...boundary import public
from ...core import dtypes, strides
from ...core.metadata import Metadata
from ...core.op import apply, plan
from ...core.tensor import Tensor
from ...hints import Number
from .. import checks
from ..out import deliver
from .products import AddmmBackward0, BmmBackward0, addmm, factor, widened

__all__ = ["addbmm", "addmv", "addr", "baddbmm"]


class BaddbmmBackward0(AddmmBackward0):
    def rule(self, input: Metadata, mat1: Metadata, mat2: Metadata, beta: Metadata, alpha: Metadata) -> Metadata:
        result = plan(BmmBackward0(), mat1, mat2).result
        checks.same_dtype("Input dtypes must be the same", input=input, batch1=mat1)
        if not strides.fits_into(input.shape, result.shape):
            raise RuntimeError(
                f"The expanded size of the tensor must match the existing size\n"
                f"An input of shape {list(input.shape)} does not broadcast to the product's, {list(result.shape)}."
            )
        return result

    def grad_mat1(self, grad: Tensor, mat2: Tensor, alpha: Number) -> Tensor:
        return grad.bmm(mat2.mT) * alpha

    def grad_mat2(self, grad: Tensor, mat1: Tensor, alpha: Number) -> Tensor:
        return mat1.mT.bmm(grad) * alpha


@public
def baddbmm(
    input: Tensor,
    batch1: Tensor,
    batch2: Tensor,
    out_dtype: dtypes.dtype | None = None,
    *,
    beta: Number = 1,
    alpha: Number = 1,
    out: Tensor | None = None,
) -> Tensor:
    """`beta * input + alpha * bmm(batch1, batch2)`, such as a mask plus scaled attention scores. A new tensor.

    >>> baddbmm(tensor([0.0, -inf]), ones(1, 1, 4), ones(1, 4, 2), alpha=0.5)
    tensor([[[2., -inf]]])
    """
    operands = checks.tensors([input, batch1, batch2])
    if out_dtype is not None:
        operands = widened("baddbmm", out_dtype, *operands)
    return deliver(apply(BaddbmmBackward0(), *operands, factor(beta, batch1), factor(alpha, batch1)), out)


@public
def addbmm(
    input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """`beta * input + alpha * bmm(batch1, batch2).sum(0)`. A new tensor.

    >>> addbmm(zeros(1, 1), ones(5, 1, 2), ones(5, 2, 1))
    tensor([[10.]])
    """
    plan(BmmBackward0(), batch1._metadata, batch2._metadata)  # for its checks
    return addmm(input, batch1.transpose(0, 1).flatten(1), batch2.flatten(0, 1), beta=beta, alpha=alpha, out=out)


@public
def addmv(
    input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """`beta * input + alpha * mv(mat, vec)`. A new tensor.

    >>> addmv(tensor([10, 20]), tensor([[1, 2], [3, 4]]), tensor([1, 1]))
    tensor([13, 27])
    """
    if input.ndim > 1 or (mat.ndim, vec.ndim) != (2, 1):
        raise RuntimeError(f"vector + matrix @ vector expected, got {input.ndim}, {mat.ndim}, {vec.ndim} dimensions")
    column = addmm(input.unsqueeze(-1), mat, vec.unsqueeze(-1), beta=beta, alpha=alpha)
    return deliver(column.squeeze_(-1), out)


@public
def addr(
    input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """`beta * input + alpha * outer(vec1, vec2)`. A new tensor.

    >>> addr(ones(1, 2), tensor([2.0]), tensor([1.0, 10.0]))
    tensor([[ 3., 21.]])
    """
    product = vec1.outer(vec2) * checks.number(alpha)
    input = input if checks.number(beta) else input.nan_to_num()  # With beta=0, even a nan is ignored.
    return deliver((input * beta).expand(product.shape) + product, out)
