"""Products of vectors and matrices. Unlike element-wise operations, they do not mix dtypes."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.basic_ops import ExpandBackward0, MulBackward0, UnsafeViewBackward0, reshape
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices import CPU
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Namespace, Shape
from .. import checks
from ..out import apply_into, deliver

__all__ = ["bmm", "cross", "dot", "matmul", "mm", "mv", "outer", "trace"]


def _check(name: str, a: Metadata, b: Metadata, ndims: tuple[int, int], wrong_ndim: str, wrong_dtype: str) -> None:
    """Everything but the sizes."""
    if a.is_number or b.is_number:
        raise TypeError("expected a Tensor, not a number")
    if (a.ndim, b.ndim) != ndims:
        raise RuntimeError(
            f"{wrong_ndim}\n{name} takes a {ndims[0]}-d and a {ndims[1]}-d tensor, and these have shapes "
            f"{list(a.shape)} and {list(b.shape)}. The @ operator takes any."
        )
    checks.same_dtype(wrong_dtype, a=a, b=b)
    if a.dtype is dtypes.bool_:
        raise dtype_errors.not_implemented(name, a.dtype)


def _mismatch(phrase: str, left: Sequence[int], right: Sequence[int]) -> RuntimeError:
    inner = right[-2] if len(right) > 1 else right[0]
    hint = " Transposing b would fit." if len(right) > 1 and left[-1] == right[-1] else ""
    return RuntimeError(
        f"{phrase}\nIn a @ b each row of a meets each column of b, so they must be equally long.\n"
        f"a is {list(left)}, with rows of {left[-1]}; b is {list(right)}, with columns of {inner}.{hint}"
    )


def matrix_product(name: str, a: Metadata, b: Metadata, wrong_dtype: str) -> Metadata:
    _check(name, a, b, (2, 2), f"{'mat2' if a.ndim == 2 else 'self'} must be a matrix", wrong_dtype)
    left, right = a.shape, b.shape
    if left[1] != right[0]:
        phrase = f"mat1 and mat2 shapes cannot be multiplied ({left[0]}x{left[1]} and {right[0]}x{right[1]})"
        raise _mismatch(phrase, left, right)
    return a.new((left[0], right[1]))


def multiplier(a: Metadata, b: Metadata) -> Callable[[Array, Array], Array]:
    """`@`, or NumPy's `dot` where that gives the same digits and starts sooner. It takes one element for a factor."""
    are_small = all(each.ndim <= 2 and each.is_dense and 1 < each.numel <= 2**14 for each in (a, b))
    return np.ndarray.dot if are_small and a.backend is CPU else operator.matmul


class Product(Op):
    is_predictable = True

    def prepare(self) -> None:
        super().prepare()
        self.multiply = multiplier(*self.inputs)

    def forward(self, xp: Namespace, input: Array, other: Array) -> Array:
        return self.multiply(input, other)


class DotBackward0(Product):
    def rule(self, input: Metadata, other: Metadata) -> Metadata:
        _check("dot", input, other, (1, 1), "1D tensors expected", "dot : expected both vectors to have same dtype")
        if input.shape != other.shape:
            raise RuntimeError(f"inconsistent tensor size: the vectors have {input.numel} and {other.numel} elements")
        return input.new(())

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad * other

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input


class MvBackward0(Product):
    def rule(self, input: Metadata, other: Metadata) -> Metadata:
        wrong_dtype = "addmv input tensors must have the same dtype"
        _check("mv", input, other, (2, 1), "vector + matrix @ vector expected", wrong_dtype)
        rows, columns = input.shape
        if columns != other.numel:
            raise _mismatch(f"size mismatch, got mat ({rows}x{columns}), vec ({other.numel})", input.shape, other.shape)
        return input.new((rows,))

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad.outer(other)

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.t() @ grad


class MmBackward0(Product):
    def rule(self, input: Metadata, other: Metadata) -> Metadata:
        return matrix_product("mm", input, other, "expected m1 and m2 to have the same dtype")

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad @ other.t()

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.t() @ grad


class BmmBackward0(Product):
    def rule(self, input: Metadata, other: Metadata) -> Metadata:
        wrong_dtype = f"expected scalar type {input.dtype._old_name} but found {other.dtype._old_name}"
        _check("bmm", input, other, (3, 3), f"batch{1 + (input.ndim == 3)} must be a 3D tensor", wrong_dtype)
        batch, rows, columns = input.shape
        if other.shape[:2] != (batch, columns):
            phrase = (
                f"Expected size for first two dimensions of batch2 tensor to be: {[batch, columns]} but got: "
                f"{list(other.shape[:2])}."
            )
            raise _mismatch(phrase, input.shape, other.shape) if batch == other.shape[0] else RuntimeError(phrase)
        return input.new((batch, rows, other.shape[2]))

    def grad_input(self, grad: Tensor, other: Tensor) -> Tensor:
        return grad.bmm(other.mT)

    def grad_other(self, grad: Tensor, input: Tensor) -> Tensor:
        return input.mT.bmm(grad)


def widened(name: str, out_dtype: dtypes.dtype, *operands: Tensor) -> list[Tensor]:
    """On a GPU, `out_dtype` can ask for the product of 16-bit floats in float32."""
    given = operands[-1].dtype
    if not operands[-1].is_cuda:
        raise NotImplementedError(f"{name}(): out_dtype is only for tensors on a GPU. Convert the operands instead.")
    if out_dtype is not given and not (given._is_half and out_dtype is dtypes.float32):
        raise RuntimeError(f"{name}(): out_dtype must be the operands' dtype, or float32 for 16-bit floats")
    return [each.to(out_dtype) if each.dtype is given else each for each in operands]


@public
def dot(input: Tensor, tensor: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The sum of the products of two vectors' elements. A new 0-d tensor.

    >>> dot(tensor([1, 2]), tensor([10, 100]))
    tensor(210)
    """
    result = apply(DotBackward0(), input, tensor)
    return result if out is None else deliver(result, out)


@public
def mv(input: Tensor, vec: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A matrix times a vector. A new tensor.

    >>> mv(tensor([[1, 2], [3, 4]]), tensor([10, 1]))
    tensor([12, 34])
    """
    result = apply(MvBackward0(), input, vec)
    return result if out is None else deliver(result, out)


@public
def mm(input: Tensor, mat2: Tensor, out_dtype: dtypes.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """A matrix times a matrix, with no broadcasting. A new tensor.

    >>> mm(tensor([[1, 2]]), tensor([[10, 0], [1, 1]]))
    tensor([[12,  2]])
    """
    if out_dtype is not None:
        input, mat2 = widened("mm", out_dtype, input, mat2)
    result = apply(MmBackward0(), input, mat2)
    return result if out is None else deliver(result, out)


@public
def bmm(input: Tensor, mat2: Tensor, out_dtype: dtypes.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """Each matrix of one batch times the matching matrix of another. A new tensor.

    >>> bmm(ones(5, 2, 3), ones(5, 3, 4)).shape
    torch.Size([5, 2, 4])
    """
    if out_dtype is not None:
        input, mat2 = widened("bmm", out_dtype, input, mat2)
    result = apply(BmmBackward0(), input, mat2)
    return result if out is None else deliver(result, out)


_BY_NDIMS = {(1, 1): DotBackward0(), (2, 1): MvBackward0(), (2, 2): MmBackward0()}


@public
def matmul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`input @ other`: the matrix product over the last two axes. Earlier axes are a batch, and broadcast.

    A vector counts as a row on the left and a column on the right. The result is a new tensor.

    >>> (ones(5, 2, 3) @ ones(3, 4)).shape
    torch.Size([5, 2, 4])
    """
    op = _BY_NDIMS.get((input._metadata.ndim, other._metadata.ndim))
    result = _composite_matmul(input, other) if op is None else apply(op, input, other)
    return result if out is None else deliver(result, out)


def _composite_matmul(input: Tensor, other: Tensor) -> Tensor:
    """Reshape the operands until `mv`, `mm` or `bmm` fits."""
    left, right = input._metadata.shape, other._metadata.shape
    if not (left and right):
        raise RuntimeError(
            f"both arguments to matmul need to be at least 1D, but they are {len(left)}D and {len(right)}D\n"
            "Scale with *."
        )
    if len(right) > 2:
        (expand_a, shape_a), (expand_b, shape_b), unflatten = _batching(left, right)
        a = reshape(apply(expand_a, input if len(left) > 1 else input.unsqueeze(0)), shape_a)
        b = reshape(apply(expand_b, other), shape_b)
        return apply(unflatten, apply(BmmBackward0(), a, b))
    if len(left) == 1:
        return apply(MmBackward0(), input.unsqueeze(0), other).squeeze_(0)
    rows = reshape(input, (math.prod(left[:-1]), left[-1]))  # All the rows of the batch can go through one product.
    return apply(UnsafeViewBackward0(left[:-1] + right[1:]), apply(_BY_NDIMS[2, len(right)], rows, other))


@functools.lru_cache(maxsize=1024)
def _batching(left: Shape, right: Shape) -> tuple[tuple[Op, Shape], tuple[Op, Shape], Op]:
    """How each operand's batch axes are broadcast and then flattened into one, and how the product gets them back."""
    batch = strides.broadcast(left[:-2], right[:-2])
    a, b = ((ExpandBackward0(batch + each[-2:]), (math.prod(batch), *each[-2:])) for each in ((1, *left), right))
    return a, b, UnsafeViewBackward0((*batch, *left[-2:-1], right[-1]))


@public
def outer(input: Tensor, vec2: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The table of every element of one vector times every element of another. A new tensor.

    >>> outer(tensor([1, 2]), tensor([1, 10, 100]))
    tensor([[  1,  10, 100],
            [  2,  20, 200]])
    """
    if (input._metadata.ndim, vec2._metadata.ndim) != (1, 1):
        raise RuntimeError(f"outer: Expected 1-D arguments, but got {input.ndim}-D and {vec2.ndim}-D")
    return apply_into(out, MulBackward0(), reshape(input, (input._metadata.numel, 1)), vec2)


class TraceBackward0(Op):
    def rule(self, input: Metadata) -> Metadata:
        if input.ndim != 2:
            raise RuntimeError(f"trace: expected a matrix, but got tensor with dim {input.ndim}")
        if input.dtype is dtypes.bool_:
            raise dtype_errors.not_implemented("trace", input.dtype)
        return input.new((), input.dtype if input.dtype.is_floating_point else dtypes.int64)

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
    return apply(TraceBackward0(), checks.tensor(input))


class LinalgCrossBackward0(Op):
    dim: int

    def rule(self, input: Metadata, other: Metadata) -> Metadata:
        wrong_dtype = f"Found dtype {other.dtype._old_name} but expected {input.dtype._old_name}"
        wrong_ndim = "linalg.cross: inputs must have the same number of dimensions."
        _check("cross", input, other, (input.ndim, input.ndim), wrong_ndim, wrong_dtype)
        if not input.ndim:
            raise IndexError(f"Dimension specified as {self.dim} but tensor has no dimensions")
        dim = shapes.wrap_dim(self.dim, input.ndim)
        if (input.shape[dim], other.shape[dim]) != (3, 3):
            raise RuntimeError(
                f"linalg.cross: inputs dimension {self.dim} must have length 3. "
                f"Got {input.shape[dim]} and {other.shape[dim]}"
            )
        return input.new(strides.broadcast(input.shape, other.shape))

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
    return deliver(apply(LinalgCrossBackward0(shapes.whole(dim, "dim")), input, other), out)


@public
def cross(input: Tensor, other: Tensor, dim: int | None = None, *, out: Tensor | None = None) -> Tensor:
    """The cross product along `dim`. With no `dim` it uses the first axis of size 3, unlike `linalg.cross`.

    The result is a new tensor.

    >>> cross(tensor([1, 0, 0]), tensor([0, 1, 0]), dim=0)
    tensor([0, 0, 1])
    """
    if dim is None:
        if 3 not in input.shape:
            raise RuntimeError(f"no dimension of size 3 in input, whose shape is {list(input.shape)}")
        dim = input.shape.index(3)
        warn(
            "Using torch.cross without specifying the dim arg is deprecated: it takes the first axis of size 3.",
            once=True,
        )
    return cross_along(input, other, dim=dim, out=out)
