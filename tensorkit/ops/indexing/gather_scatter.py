"""Picking and placing along one axis. Each reading operation's derivative is the matching adding one."""

from __future__ import annotations

import functools
from typing import Any

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.in_place import Overwrite, apply_
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...data_types.type_info import fitted
from ...devices import CPU
from ...hints import Array, Namespace, Number, Operand, Shape
from .. import checks
from ..out import check_no_overlap, deliver
from .advanced import Indexing
from .selection import add_at

__all__ = ["gather", "index_add", "index_select", "scatter", "scatter_add"]


def _with_an_axis(array: Array) -> Array:
    """A 0-d array counts as a vector of one element."""
    return array if array.ndim else array.reshape(1)


class AlongDim(Indexing):
    """Its index has an entry for each element that is read or written. That gives the position along `dim`."""

    dim: int

    def check_shapes(self, name: str, input: Metadata, index: Metadata, src: Metadata | None = None) -> None:
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        checks.index_dtype(name, index)
        if src is not None:
            checks.same_dtype(f"{name}(): Expected self.dtype to be equal to src.dtype", input=input, src=src)
        if index.numel:
            _check_index_fits(name, index.shape, "input", input.shape, self.dim)
            if src is not None:
                _check_index_fits(name, index.shape, "src", src.shape, None)

    def subscript(self, xp: Namespace, index: Array) -> tuple[Array, ...]:
        """`index` along `dim`, and along every other axis the position within `index` itself."""
        if not index.ndim:
            return (index.reshape(1),)
        positions = _short_positions if self.backend is CPU and index.size <= 4096 else _positions
        before, after = positions(xp, index.shape, self.dim)
        return (*before, index, *after)


def _positions(xp: Namespace, shape: Shape, dim: int) -> tuple[list[Array], list[Array]]:
    """The positions along each axis before `dim` and after it, shaped so that they broadcast to `shape`."""

    def along(axis: int) -> Array:
        return xp.arange(shape[axis]).reshape(shape[axis], *[1] * (len(shape) - axis - 1))

    return list(map(along, range(dim))), list(map(along, range(dim + 1, len(shape))))


_short_positions = functools.lru_cache(maxsize=256)(_positions)  # Making them takes longer than using them.


def _check_index_fits(name: str, index: Shape, role: str, other: Shape, free_dim: int | None) -> None:
    wanted, shape = index or (1,), other or (1,)
    if len(shape) != len(wanted):
        raise RuntimeError(
            f"Index tensor must have the same number of dimensions as {role} tensor\n"
            f"The index has shape {list(index)} and {role} has {list(other)}. unsqueeze() adds an axis."
        )
    if any(ours > theirs for dim, (ours, theirs) in enumerate(zip(wanted, shape, strict=True)) if dim != free_dim):
        apart = "" if free_dim is None else f" apart from dimension {free_dim}"
        raise RuntimeError(f"{name}(): Expected index {list(wanted)} to be no larger than {role} {list(shape)}{apart}")


class GatherBackward0(AlongDim):
    def rule(self, input: Metadata, index: Metadata) -> Metadata:
        self.check_shapes("gather", input, index)
        return input.new(index.shape)

    def forward(self, xp: Namespace, input: Array, index: Array) -> Array:
        if not index.size:
            return xp.empty(index.shape, input.dtype)
        input = _with_an_axis(input)
        checks.bounds(xp, index, input.shape[self.dim], self.dim, RuntimeError, allow_negative=False)
        gathered = input[self.subscript(xp, index)]
        return gathered if index.ndim else gathered.reshape(())

    def grad_input(self, grad: Tensor, input: Tensor, index: Tensor) -> Tensor:
        return apply(GatherBackwardBackward0(self.dim, self.input_shape), grad, index)


class GatherBackwardBackward0(AlongDim):
    """`scatter_add` into zeros."""

    shape: Shape
    node_name = "ScatterAddBackward0"

    def rule(self, src: Metadata, index: Metadata) -> Metadata:
        return src.new(self.shape)

    def forward(self, xp: Namespace, src: Array, index: Array) -> Array:
        whole = xp.zeros(self.shape, src.dtype)
        if index.size:
            add_at(xp, _with_an_axis(whole), self.subscript(xp, index), src)
        return whole

    def grad_src(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.gather(self.dim, index)


@public
def gather(input: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False, out: Tensor | None = None) -> Tensor:
    """A copy in the shape of `index`. For a matrix and `dim=1`, `result[i, j] = input[i, index[i, j]]`.

    >>> gather(tensor([[10, 20], [30, 40]]), 1, tensor([[1], [0]]))
    tensor([[20],
            [30]])
    """
    if sparse_grad:
        raise NotImplementedError("gather(): tensorkit does not offer sparse tensors, so sparse_grad must be False")
    result = apply(GatherBackward0(shapes.whole(dim, "dim")), checks.tensor(input), checks.tensor(index))
    return result if out is None else deliver(result, out)


class Scattering(AlongDim, Overwrite):
    """`src` is a number, or a tensor of which only as much is used as the index covers."""

    def rule(self, input: Metadata, index: Metadata, src: Metadata) -> Metadata:
        self.check_shapes("scatter", input, index, None if src.is_number else src)
        return super().rule()

    def forward_(self, xp: Namespace, input: Array, index: Array, src: Array | Number) -> None:
        if index.size:
            input = _with_an_axis(input)
            checks.bounds(xp, index, input.shape[self.dim], self.dim, RuntimeError, allow_negative=False)
            self.write(xp, input, self.subscript(xp, index), self.used(xp, src))

    def used(self, xp: Namespace, src: Any) -> Array:
        input, index, described = self.inputs
        if described.is_number:
            return xp.scalar(input.numpy_dtype, src)
        if described.shape == index.shape or not described.ndim:
            return src
        return src[tuple(map(slice, index.shape or (1,)))]

    def write(self, xp: Namespace, input: Array, subscript: tuple[Array, ...], values: Array) -> None:
        input[subscript] = values


class ScatterBackward1(Scattering):
    """Scatters one number."""

    def grad_input(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.scatter(self.dim, index, 0)


class ScatterBackward0(ScatterBackward1):
    def grad_src(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.gather(self.dim, index)


class ScatterAddBackward0(Scattering):
    def write(self, xp: Namespace, input: Array, subscript: tuple[Array, ...], values: Array) -> None:
        add_at(xp, input, subscript, values)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_src(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.gather(self.dim, index)


class ScatterMultiply(Scattering):
    def write(self, xp: Namespace, input: Array, subscript: tuple[Array, ...], values: Array) -> None:
        xp.multiply.at(input, subscript, values)

    def grad_input(self, grad: Tensor) -> Tensor:
        raise RuntimeError("derivative for aten::scatter is not implemented with reduce=")

    grad_src = grad_input


_REDUCING: dict[str, type[Scattering]] = {"add": ScatterAddBackward0, "multiply": ScatterMultiply}


def _scattering(
    input: Tensor, dim: int, src: Operand | None, value: Number | None, reduce: str | None
) -> tuple[Scattering, Operand]:
    if (src is None) == (value is None):
        raise TypeError("scatter() needs either a tensor `src` or a number `value`")
    if reduce is not None and reduce not in _REDUCING:
        raise RuntimeError("reduce argument must be either add or multiply.")
    dim, dtype = shapes.whole(dim, "dim"), input._metadata.dtype
    op = _REDUCING[reduce] if reduce else ScatterBackward0 if isinstance(src, Tensor) else ScatterBackward1
    return op(dim), src if isinstance(src, Tensor) else fitted(checks.number(value if src is None else src), dtype)


def _in_place(op: Op, input: Tensor, index: Tensor, src: Operand, *scalars: Number) -> Tensor:
    check_no_overlap(input, [index, src] if isinstance(src, Tensor) else [index], same_is_safe=False)
    return apply_(op, input, index, src, *scalars)


@public
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: Number | None = None,
    reduce: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A copy with `src` written where `gather` would read. For `dim=1`, `result[i, index[i, j]] = src[i, j]`.

    >>> scatter(zeros(2, 3), 1, tensor([[2], [0]]), 1.0)
    tensor([[0., 0., 1.],
            [1., 0., 0.]])
    """
    op, src = _scattering(input, dim, src, value, reduce)
    return deliver(apply(op, input, checks.tensor(index), src), out)


@public
def scatter_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: Number | None = None,
    reduce: str | None = None,
) -> Tensor:
    """`scatter`, in place.

    >>> zeros(3).scatter_(0, tensor([2, 0]), tensor([5.0, 7.0]))
    tensor([7., 0., 5.])
    """
    op, src = _scattering(input, dim, src, value, reduce)
    return _in_place(op, input, index, src)


@public
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Like `scatter`, but adding, so that repeated indices all count. A copy.

    >>> scatter_add(zeros(2), 0, tensor([1, 1, 0]), tensor([1.0, 2.0, 4.0]))
    tensor([4., 3.])
    """
    op = ScatterAddBackward0(shapes.whole(dim, "dim"))
    return deliver(apply(op, checks.tensor(input), checks.tensor(index), checks.tensor(src)), out)


@public
def scatter_add_(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`scatter_add`, in place.

    >>> zeros(2).scatter_add_(0, tensor([1, 1]), ones(2))
    tensor([0., 2.])
    """
    return _in_place(ScatterAddBackward0(shapes.whole(dim, "dim")), input, index, checks.tensor(src))


# Whole slices


def _check_positions(name: str, index: Metadata) -> None:
    if index.ndim > 1:
        raise IndexError(f"{name}(): Index is supposed to be a vector, but its shape is {list(index.shape)}")
    if index.dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(f"{name}(): Expected dtype int32 or int64 for index\nConvert it with .long().")


def _add_slices(xp: Namespace, input: Array, dim: int, index: Array, source: Array) -> None:
    add_at(xp, _with_an_axis(input), (*[slice(None)] * dim, _with_an_axis(index)), source)


class IndexSelectBackward0(Indexing):
    dim: int

    def rule(self, input: Metadata, index: Metadata) -> Metadata:
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        _check_positions("index_select", index)
        if input.ndim:
            return input.new((*input.shape[: self.dim], index.numel, *input.shape[self.dim + 1 :]))
        if index.numel != 1:
            raise RuntimeError(f"index_select(): Index to scalar can have only 1 value, got {index.numel} value(s)")
        return input.new()

    def forward(self, xp: Namespace, input: Array, index: Array) -> Array:
        checks.row_bounds(xp, index, (input.shape or (1,))[self.dim], self.dim)
        return xp.take(input, _with_an_axis(index), self.dim) if input.ndim else input

    def grad_input(self, grad: Tensor, index: Tensor) -> Tensor:
        return apply(IndexSelectBackwardBackward0(self.dim, self.input_shape), grad, index)


class IndexSelectBackwardBackward0(Indexing):
    """`index_add` into zeros."""

    dim: int
    shape: Shape
    node_name = "IndexAddBackward0"

    def rule(self, source: Metadata, index: Metadata) -> Metadata:
        return source.new(self.shape)

    def forward(self, xp: Namespace, source: Array, index: Array) -> Array:
        whole = xp.zeros(self.shape, source.dtype)
        _add_slices(xp, whole, self.dim, index, source)
        return whole

    def grad_source(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.index_select(self.dim, index)


@public
def index_select(input: Tensor, dim: int, index: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy of whole rows, or columns, or slices along any `dim`, in the order given.

    >>> index_select(tensor([[1, 2], [3, 4]]), 0, tensor([1, 1, 0]))
    tensor([[3, 4],
            [3, 4],
            [1, 2]])
    """
    result = apply(IndexSelectBackward0(shapes.whole(dim, "dim")), checks.tensor(input), checks.tensor(index))
    return result if out is None else deliver(result, out)


class IndexAddBackward0(Overwrite):
    dim: int
    scalars = ("alpha",)

    def rule(self, input: Metadata, index: Metadata, source: Metadata, alpha: Metadata) -> Metadata:
        self.dim = shapes.wrap_dim(self.dim, input.ndim)
        _check_positions("index_add", index)
        checks.same_dtype("index_add(): self and source must have the same scalar type", input=input, source=source)
        expected = (*input.shape[: self.dim], index.numel, *input.shape[self.dim + 1 :])
        if (source.shape or (1,)) != expected:
            raise RuntimeError(
                f"index_add(): source tensor shape must match self tensor shape, with one slice for each index\n"
                f"That is {list(expected)}, and source has {list(source.shape)}."
            )
        return super().rule()

    def forward_(self, xp: Namespace, input: Array, index: Array, source: Array, alpha: Number) -> None:
        checks.row_bounds(xp, index, (input.shape or (1,))[self.dim], self.dim)
        scaled = source if alpha == 1 else source * xp.asarray(alpha).astype(source.dtype)
        _add_slices(xp, input, self.dim, index, scaled)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_source(self, grad: Tensor, index: Tensor, source: Tensor, alpha: Number) -> Tensor:
        return grad.index_select(self.dim, index).reshape(source.shape) * alpha


@public
def index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """A copy with slice i of `source` added to slice `index[i]`, along `dim`.

    >>> index_add(zeros(2), 0, tensor([1, 1, 0]), tensor([1.0, 2.0, 4.0]))
    tensor([4., 3.])
    """
    op, tensors = IndexAddBackward0(shapes.whole(dim, "dim")), map(checks.tensor, (input, index, source))
    return deliver(apply(op, *tensors, fitted(checks.number(alpha), input.dtype)), out)


@public
def index_add_(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Tensor:
    """`index_add`, in place.

    >>> zeros(2).index_add_(0, tensor([1, 1]), ones(2))
    tensor([0., 2.])
    """
    op = IndexAddBackward0(shapes.whole(dim, "dim"))
    return _in_place(op, input, index, checks.tensor(source), fitted(checks.number(alpha), input.dtype))
