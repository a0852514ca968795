"""Products of vectors and matrices. Unlike element-wise operations, they do not mix dtypes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Namespace, Number, Shape
from .. import checks
from ..out import deliver
from ..pointwise.arithmetic import mul
from ..unported import writes
from ..unported.apply import apply, compute
from ..unported.node import Node
from ..views.reshaping import reshape_temporary

__all__ = ["addmm", "bmm", "cross", "dot", "matmul", "mm", "mv", "outer", "trace"]


class Product(Node):
    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return input @ other


class DotBackward0(Product):
    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad * other

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input


class MvBackward0(Product):
    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad.outer(other)

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.t() @ grad


class MmBackward0(Product):
    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad @ other.t()

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.t() @ grad


class BmmBackward0(Product):
    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad.bmm(other.mT)

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.mT.bmm(grad)


def _check(name: str, input: Tensor, other: Tensor, ndims: tuple[int, int], wrong_ndim: str, wrong_dtype: str) -> None:
    """Everything but the sizes."""
    if (input._array.ndim, other._array.ndim) != ndims:
        raise RuntimeError(
            f"{wrong_ndim}\n{name} takes a {ndims[0]}-d and a {ndims[1]}-d tensor, and these have shapes "
            f"{list(input.shape)} and {list(other.shape)}. The @ operator takes any."
        )
    if input.dtype is not other.dtype:
        checks.same_dtype(wrong_dtype, a=input, b=other)
    if input.dtype is dtypes.bool_:
        raise dtype_errors.not_implemented(name, input.dtype)


def _mismatch(phrase: str, left: Sequence[int], right: Sequence[int]) -> RuntimeError:
    inner = right[-2] if len(right) > 1 else right[0]
    hint = " Transposing b would fit." if len(right) > 1 and left[-1] == right[-1] else ""
    return RuntimeError(
        f"{phrase}\nIn a @ b each row of a meets each column of b, so they must be equally long.\n"
        f"a is {list(left)}, with rows of {left[-1]}; b is {list(right)}, with columns of {inner}.{hint}"
    )


def _check_matrices(name: str, a: Tensor, b: Tensor) -> Shape:
    """Gives the shape of the product."""
    left, right, dtype = a._array.shape, b._array.shape, a.dtype
    if not len(left) == len(right) == 2 or dtype is not b.dtype or dtype is dtypes.bool_:
        wrong_ndim = f"{'mat2' if len(left) == 2 else 'self'} must be a matrix"
        wrong_dtype = "expected m1 and m2 to have" if name == "mm" else "mat1 and mat2 must have"
        _check(name, a, b, (2, 2), wrong_ndim, f"{wrong_dtype} the same dtype")
    if left[1] != right[0]:
        phrase = f"mat1 and mat2 shapes cannot be multiplied ({left[0]}x{left[1]} and {right[0]}x{right[1]})"
        raise _mismatch(phrase, left, right)
    a._backend.check_room(left[0] * right[1] * dtype.itemsize)
    return left[0], right[1]


@public
def dot(input: Tensor, tensor: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The sum of the products of two vectors' elements. A new 0-d tensor.

    >>> dot(tensor([1, 2]), tensor([10, 100]))
    tensor(210)
    """
    _check("dot", input, tensor, (1, 1), "1D tensors expected", "dot : expected both vectors to have same dtype")
    if input.shape != tensor.shape:
        raise RuntimeError(f"inconsistent tensor size: the vectors have {len(input)} and {len(tensor)} elements")
    return deliver(apply(DotBackward0(), input, tensor), out)


@public
def mv(input: Tensor, vec: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A matrix times a vector. A new tensor.

    >>> mv(tensor([[1, 2], [3, 4]]), tensor([10, 1]))
    tensor([12, 34])
    """
    wrong_dtype = "addmv input tensors must have the same dtype"
    _check("mv", input, vec, (2, 1), "vector + matrix @ vector expected", wrong_dtype)
    if input.shape[1] != len(vec):
        raise _mismatch(
            f"size mismatch, got mat ({len(input)}x{input.shape[1]}), vec ({len(vec)})", input.shape, vec.shape
        )
    return deliver(apply(MvBackward0(), input, vec), out)


@public
def mm(input: Tensor, mat2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A matrix times a matrix, with no broadcasting. A new tensor.

    >>> mm(tensor([[1, 2]]), tensor([[10, 0], [1, 1]]))
    tensor([[12,  2]])
    """
    _check_matrices("mm", input, mat2)
    return deliver(apply(MmBackward0(), input, mat2), out)


@public
def bmm(input: Tensor, mat2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Each matrix of one batch times the matching matrix of another. A new tensor.

    >>> bmm(ones(5, 2, 3), ones(5, 3, 4)).shape
    torch.Size([5, 2, 4])
    """
    wrong_dtype = f"expected scalar type {input.dtype._old_name} but found {mat2.dtype._old_name}"
    _check("bmm", input, mat2, (3, 3), f"batch{1 + (input.ndim == 3)} must be a 3D tensor", wrong_dtype)
    expected = [input.shape[0], input.shape[2]]
    if list(mat2.shape[:2]) != expected:
        phrase = (
            f"Expected size for first two dimensions of batch2 tensor to be: {expected} but got: "
            f"{list(mat2.shape[:2])}."
        )
        raise _mismatch(phrase, input.shape, mat2.shape) if len(input) == len(mat2) else RuntimeError(phrase)
    input._backend.check_room(math.prod(input.shape[:2]) * mat2.shape[2] * input.element_size())
    return deliver(apply(BmmBackward0(), input, mat2), out)


@public
def matmul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`input @ other`: the matrix product over the last two axes. Earlier axes are a batch, and broadcast.

    A vector counts as a row on the left and a column on the right. The result is a new tensor.

    >>> (ones(5, 2, 3) @ ones(3, 4)).shape
    torch.Size([5, 2, 4])
    """
    ndims = input._array.ndim, other._array.ndim
    if 0 in ndims:
        raise RuntimeError(
            f"both arguments to matmul need to be at least 1D, but they are {ndims[0]}D and {ndims[1]}D\nScale with *."
        )
    if ndims == (2, 2):
        _check_matrices("mm", input, other)
        return deliver(apply(MmBackward0(), input, other), out)
    if ndims == (1, 1):
        return dot(input, other, out=out)
    if ndims == (2, 1):
        return mv(input, other, out=out)
    if ndims == (1, 2):
        return deliver(mm(input.unsqueeze(0), other).squeeze_(0), out)
    return deliver(_batched(input, other), out)


def _batched(input: Tensor, other: Tensor) -> Tensor:
    if other.ndim <= 2:  # all the rows of the batch can go through one product
        rows = input.reshape(math.prod(input.shape[:-1]), input.shape[-1])
        return reshape_temporary(matmul(rows, other), (*input.shape[:-1], *other.shape[1:]))
    left = input.unsqueeze(0) if input.ndim == 1 else input
    batch = strides.broadcast(left.shape[:-2], other.shape[:-2])
    a, b = (each.expand(batch + each.shape[-2:]).reshape(math.prod(batch), *each.shape[-2:]) for each in (left, other))
    return reshape_temporary(bmm(a, b), (*batch, *input.shape[-2:-1], other.shape[-1]))


class AddmmBackward0(Node):
    beta: Number
    alpha: Number
    mat2_is_transposed: bool  # as a linear layer's weight is

    def forward(self, xp: Namespace, input: Array, mat1: Array, mat2: Array) -> Array:
        product = mat1 @ mat2 if self.alpha == 1 else mat1 @ mat2 * xp.asarray(self.alpha).astype(mat1.dtype)
        if self.beta:  # with beta=0, even a nan in the input is ignored
            product += input if self.beta == 1 else input * xp.asarray(self.beta).astype(input.dtype)
        return product

    def grad_input(self, grad: Tensor) -> Tensor:
        return _times(grad, self.beta)

    def grad_mat1(self, grad: Tensor, mat2: Tensor) -> Tensor:
        return _times(grad @ mat2.t(), self.alpha)

    def grad_mat2(self, grad: Tensor, mat1: Tensor) -> Tensor:
        """Laid out like `mat2`, which spares a slow transposing copy on the way into `.grad`."""
        return _times((grad.t() @ mat1).t() if self.mat2_is_transposed else mat1.t() @ grad, self.alpha)


def _times(input: Tensor, factor: Number) -> Tensor:
    return input if factor == 1 else input * factor


def _multiply_adding(input: Tensor, mat1: Tensor, mat2: Tensor, beta: Number, alpha: Number) -> Node:
    shape = _check_matrices("addmm", mat1, mat2)
    if checks.tensor(input).dtype is not mat2.dtype:
        checks.same_dtype("self and mat2 must have the same dtype", input=input, mat2=mat2)
    if not strides.fits_into(input._array.shape, shape):
        input.expand(shape)  # raises, and explains why
    return AddmmBackward0(checks.number(beta), checks.number(alpha), mat2.stride() == (1, len(mat2._array)))


@public
def addmm(
    input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """`beta * input + alpha * (mat1 @ mat2)`, which is what a linear layer computes. A new tensor.

    >>> addmm(tensor([10.0, 20.0]), ones(1, 3), ones(3, 2))
    tensor([[13., 23.]])
    """
    return deliver(apply(_multiply_adding(input, mat1, mat2, beta, alpha), input, mat1, mat2), out)


@public
def addmm_(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """`addmm`, in place.

    >>> ones(1, 2).addmm_(ones(1, 3), ones(3, 2))
    tensor([[4., 4.]])
    """
    node = _multiply_adding(input, mat1, mat2, beta, alpha)
    result = compute(node.forward, input, mat1, mat2)
    if result.shape != input.shape:
        raise RuntimeError(
            f"Bad in-place call: input tensor size {list(input.shape)} and output tensor size "
            f"{list(result.shape)} should match"
        )
    writes.check_no_overlap(input)
    return writes.write(node, input, (mat1, mat2), lambda: input._array.__setitem__(..., result._array))


@public
def outer(input: Tensor, vec2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The table of every element of one vector times every element of another. A new tensor.

    >>> outer(tensor([1, 2]), tensor([1, 10, 100]))
    tensor([[  1,  10, 100],
            [  2,  20, 200]])
    """
    if (input._array.ndim, vec2._array.ndim) != (1, 1):
        raise RuntimeError(f"outer: Expected 1-D arguments, but got {input.ndim}-D and {vec2.ndim}-D")
    return mul(input.reshape(len(input), 1), vec2, out=out)


class TraceBackward0(Node):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.trace(input, dtype=input.dtype if input.dtype.kind == "f" else "int64")

    def grad_input(self, grad: Tensor) -> Tensor:
        whole = grad.new_zeros(self.input_shape)
        whole.diagonal().fill_(grad)
        return whole


@public
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal. A new 0-d tensor.

    >>> trace(tensor([[1, 2], [3, 4]]))
    tensor(5)
    """
    if input._array.ndim != 2:
        raise RuntimeError(f"trace: expected a matrix, but got tensor with dim {input.ndim}")
    if input.dtype is dtypes.bool_:
        raise dtype_errors.not_implemented("trace", input.dtype)
    return apply(TraceBackward0(), input)


class LinalgCrossBackward0(Node):
    dim: int

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return xp.cross(input, other, axis=self.dim)

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return cross_along(other, grad, dim=self.dim)

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return cross_along(grad, input, dim=self.dim)


@public
def cross_along(input: Tensor, other: Tensor, *, dim: int = -1, out: Tensor | None = None) -> Tensor:
    """The cross product of vectors of three elements that lie along `dim`. A new tensor.

    >>> linalg.cross(tensor([1, 0, 0]), tensor([0, 1, 0]))
    tensor([0, 0, 1])
    """
    ndim = input._array.ndim
    wrong_dtype = f"Found dtype {other.dtype._old_name} but expected {input.dtype._old_name}"
    wrong_ndim = "linalg.cross: inputs must have the same number of dimensions."
    _check("cross", input, other, (ndim, ndim), wrong_ndim, wrong_dtype)
    if (input.size(dim), other.size(dim)) != (3, 3):
        raise RuntimeError(
            f"linalg.cross: inputs dimension {dim} must have length 3. Got {input.size(dim)} and {other.size(dim)}"
        )
    strides.broadcast(input.shape, other.shape)
    return deliver(apply(LinalgCrossBackward0(shapes.wrap_dim(dim, ndim)), input, other), out)


@public
def cross(input: Tensor, other: Tensor, dim: int | None = None, *, out: Tensor | None = None) -> Tensor:
    """The cross product along `dim`. With no `dim` it uses the first axis of size 3, unlike `linalg.cross`.

    The result is a new tensor.

    >>> cross(tensor([1, 0, 0]), tensor([0, 1, 0]), dim=0)
    tensor([0, 0, 1])
    """
    if dim is None:
        if 3 not in input._array.shape:
            raise RuntimeError(f"no dimension of size 3 in input, whose shape is {list(input.shape)}")
        dim = input.shape.index(3)
        warn(
            "Using torch.cross without specifying the dim arg is deprecated: it takes the first axis of size 3.",
            once=True,
        )
    return cross_along(input, other, dim=dim, out=out)
