"""`addmm` and its kin: `beta * input + alpha * product`."""

from __future__ import annotations

from ...boundary import public
from ...core import dtypes, strides
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import Op, apply, plan_for
from ...core.tensor import Tensor
from ...data_types.promotion import result_type
from ...data_types.type_info import fitted
from ...errors import shape_errors
from ...hints import Array, Namespace, Number, Shape
from .. import checks
from ..out import deliver
from .products import BmmBackward0, matrix_product, multiplier, widened

__all__ = ["addbmm", "addmm", "addmv", "addr", "baddbmm"]


def _check_addend(shape: Shape, product: Shape) -> None:
    """What is added may stretch to the product's shape, but not the other way round."""
    if len(shape) > 2:
        raise RuntimeError(
            "expand: the number of sizes provided (2) must be greater or equal to the number of dimensions in the "
            f"tensor ({len(shape)})\nA tensor of shape {list(shape)} cannot become {list(product)}."
        )
    for dim in (-1, -2)[: len(shape)]:
        if shape[dim] not in (1, product[dim]):
            raise RuntimeError(
                f"The expanded size of the tensor ({product[dim]}) must match the existing size ({shape[dim]}) "
                f"at non-singleton dimension {2 + dim}.\n{shape_errors.aligned({'from': shape, 'to': product}, dim)}\n"
                "Shapes line up from the right, and only a size of 1 can stretch."
            )


class AddmmBackward0(Op):
    scalars, is_predictable = ("beta", "alpha"), True

    def rule(self, input: Metadata, mat1: Metadata, mat2: Metadata, beta: Metadata, alpha: Metadata) -> Metadata:
        result = matrix_product("addmm", mat1, mat2, "mat1 and mat2 must have the same dtype")
        if input.is_number:
            raise TypeError("expected a Tensor, not a number")
        checks.same_dtype("self and mat2 must have the same dtype", input=input, mat2=mat2)
        _check_addend(input.shape, result.shape)
        self.mat2_is_transposed = mat2.strides == (1, mat2.shape[0])  # as a linear layer's weight is
        return result

    def prepare(self) -> None:
        super().prepare()
        self.multiply = multiplier(*self.inputs[1:3])

    def forward(self, xp: Namespace, input: Array, mat1: Array, mat2: Array, beta: Number, alpha: Number) -> Array:
        product = self.multiply(mat1, mat2)
        if alpha != 1:
            product *= xp.asarray(alpha).astype(mat1.dtype)
        if beta:  # with beta=0, even a nan in the input is ignored
            product += input if beta == 1 else input * xp.asarray(beta).astype(input.dtype)
        return product

    def grad_input(self, grad: Tensor, beta: Number) -> Tensor:
        return _times(grad, beta)

    def grad_mat1(self, grad: Tensor, mat2: Tensor, alpha: Number) -> Tensor:
        return _times(grad @ mat2.t(), alpha)

    def grad_mat2(self, grad: Tensor, mat1: Tensor, alpha: Number) -> Tensor:
        """Laid out like `mat2`, which spares a slow transposing copy on the way into `.grad`."""
        return _times((grad.t() @ mat1).t() if self.mat2_is_transposed else mat1.t() @ grad, alpha)


def _times(input: Tensor, factor: Number) -> Tensor:
    return input if factor == 1 else input * factor


def factor(given: Number, matrix: Tensor) -> Number:
    """`alpha` and `beta` have to fit the dtype in which a product is added up."""
    dtype = matrix._metadata.dtype
    return fitted(checks.number(given), dtypes.float32 if dtype._is_half else dtype)


@public
def addmm(
    input: Tensor,
    mat1: Tensor,
    mat2: Tensor,
    out_dtype: dtypes.dtype | None = None,
    *,
    beta: Number = 1,
    alpha: Number = 1,
    out: Tensor | None = None,
) -> Tensor:
    """`beta * input + alpha * (mat1 @ mat2)`, which is what a linear layer computes. A new tensor.

    >>> addmm(tensor([10.0, 20.0]), ones(1, 3), ones(3, 2))
    tensor([[13., 23.]])
    """
    if out_dtype is not None:
        input, mat1, mat2 = widened("addmm", out_dtype, input, mat1, mat2)
    return deliver(apply(AddmmBackward0(), input, mat1, mat2, factor(beta, mat1), factor(alpha, mat1)), out)


@public
def addmm_(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`addmm`, in place.

    >>> ones(1, 2).addmm_(ones(1, 3), ones(3, 2))
    tensor([[4., 4.]])
    """
    others = mat1, mat2, factor(beta, mat1), factor(alpha, mat1)
    result = plan_for(AddmmBackward0(), input._metadata, mat1._metadata, mat2._metadata, int, int).result
    if result.shape != input.shape:
        raise RuntimeError(
            f"Bad in-place call: input tensor size {list(input.shape)} and output tensor size "
            f"{list(result.shape)} should match"
        )
    return apply_(AddmmBackward0(), input, *others)


class BaddbmmBackward0(AddmmBackward0):
    def rule(self, input: Metadata, mat1: Metadata, mat2: Metadata, beta: Metadata, alpha: Metadata) -> Metadata:
        result = plan_for(BmmBackward0(), mat1, mat2).result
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
    plan_for(BmmBackward0(), batch1._metadata, batch2._metadata)  # for its checks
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
    product = vec1.outer(vec2)
    dtype = result_type(input, product)
    for name, number in ("beta", beta), ("alpha", alpha):
        if isinstance(checks.number(number), float) and not dtype.is_floating_point:
            raise RuntimeError(f"For integral input tensors, argument {name} must not be a floating point number.")
    input = input if beta else input.nan_to_num()  # With beta=0, even a nan is ignored.
    scaled = input.to(dtype).expand(product.shape) * fitted(beta, dtype)
    return deliver(scaled + product.to(dtype) * fitted(alpha, dtype), out)
