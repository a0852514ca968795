"""Picking and placing along one axis. Each reading operation's derivative is the matching adding one."""

from __future__ import annotations

import operator
from collections.abc import Callable

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Number, Operand
from .. import checks
from ..out import deliver
from ..unported import writes
from ..unported.apply import apply
from ..unported.node import Node
from ..unported.writes import Overwrite, overwrite, overwrite_copy

__all__ = ["gather", "index_add", "index_select", "scatter", "scatter_add"]


def _along(xp: Namespace, dim: int, index: Array) -> tuple[Array, ...]:
    """A key that takes `index` along `dim`, and along every other axis the position within `index` itself."""
    index = xp.atleast_1d(index).astype("int64", copy=False)
    grid = list(xp.indices(index.shape, sparse=True))
    grid[dim] = index
    return tuple(grid)


def _check_index(name: str, input: Tensor, dim: int, index: Tensor, src: Tensor | None = None) -> int:
    dim = shapes.wrap_dim(dim, input._array.ndim)
    checks.index_dtype(name, index)
    if src is not None:
        checks.same_dtype(f"{name}(): Expected self.dtype to be equal to src.dtype", input=input, src=src)
    if not index.numel():
        return dim
    wanted = index.shape or (1,)
    for role, other, free_dim in ("input", input, dim), ("src", src, None):
        if other is None:
            continue
        shape = other.shape or (1,)
        if len(shape) != len(wanted):
            raise RuntimeError(
                f"Index tensor must have the same number of dimensions as {role} tensor\n"
                f"The index has shape {list(index.shape)} and {role} has {list(other.shape)}. unsqueeze() adds an axis."
            )
        if any(
            ours > theirs for axis, (ours, theirs) in enumerate(zip(wanted, shape, strict=True)) if axis != free_dim
        ):
            apart = "" if free_dim is None else f" apart from dimension {dim}"
            raise RuntimeError(
                f"{name}(): Expected index {list(wanted)} to be no larger than {role} {list(shape)}{apart}"
            )
    checks.indices_within(index, (input.shape or (1,))[dim], dim, RuntimeError, allow_negative=False)
    return dim


class GatherBackward0(Node):
    dim: int

    def forward(self, xp: Namespace, input: Array, index: Array) -> Array:
        if not index.size:
            return xp.empty(index.shape, input.dtype)
        return xp.atleast_1d(input)[_along(xp, self.dim, index)].reshape(index.shape)

    def grad_input(self, grad: Tensor, input: Tensor, index: Tensor) -> Tensor:
        return grad.new_zeros(input.shape).scatter_add_(self.dim, index, grad)


@public
def gather(input: Tensor, dim: int, index: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy in the shape of `index`. For a matrix and `dim=1`, `result[i, j] = input[i, index[i, j]]`.

    >>> gather(tensor([[10, 20], [30, 40]]), 1, tensor([[1], [0]]))
    tensor([[20],
            [30]])
    """
    return deliver(apply(GatherBackward0(_check_index("gather", input, dim, index)), input, index), out)


class Scattering(Overwrite):
    dim: int

    def place(self, xp: Namespace, input: Array, index: Array, src: Array, write: Callable[..., object]) -> None:
        if index.size:
            used = xp.atleast_1d(src)[tuple(map(slice, index.shape))] if src.ndim else src
            write(xp.atleast_1d(input), _along(xp, self.dim, index), used)


class ScatterBackward1(Scattering):
    """Scatters one number."""

    def forward(self, xp: Namespace, input: Array, index: Array, src: Array) -> Array:
        self.place(xp, input, index, src, operator.setitem)

    def grad_input(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.scatter(self.dim, index, 0)


class ScatterBackward0(ScatterBackward1):
    def grad_src(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.gather(self.dim, index)


class ScatterAddBackward0(Scattering):
    def forward(self, xp: Namespace, input: Array, index: Array, src: Array) -> Array:
        self.place(xp, input, index, src, xp.add.at)

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_src(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.gather(self.dim, index)


class ScatterMultiply(Scattering):
    def forward(self, xp: Namespace, input: Array, index: Array, src: Array) -> Array:
        self.place(xp, input, index, src, xp.multiply.at)

    def grad_input(self, grad: Tensor) -> Tensor:
        raise RuntimeError("derivative for aten::scatter is not implemented with reduce=")

    grad_src = grad_input


def _scattering(
    input: Tensor, dim: int, index: Tensor, src: Operand | None, value: Number | None, reduce: str | None
) -> tuple[Overwrite, Tensor, Tensor, Tensor]:
    if (src is None) == (value is None):
        raise TypeError("scatter() needs either a tensor `src` or a number `value`")
    nodes = {None: ScatterBackward0, "add": ScatterAddBackward0, "multiply": ScatterMultiply}
    if reduce not in nodes:
        raise RuntimeError("reduce argument must be either add or multiply.")
    if isinstance(src, Tensor):
        return nodes[reduce](_check_index("scatter", input, dim, index, src)), input, index, src
    node = nodes[reduce] if reduce else ScatterBackward1
    number = input.new_full((), checks.number(value if src is None else src))
    return node(_check_index("scatter", input, dim, index)), input, index, number


def _in_place(node: Overwrite, input: Tensor, *others: Tensor) -> Tensor:
    writes.check_no_overlap(input, others, same_is_safe=False)
    return overwrite(node, input, *others)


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
    return deliver(overwrite_copy(*_scattering(input, dim, index, src, value, reduce)), out)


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
    return _in_place(*_scattering(input, dim, index, src, value, reduce))


@public
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor, *, out: Tensor | None = None) -> Tensor:
    """Like `scatter`, but adding, so that repeated indices all count. A copy.

    >>> scatter_add(zeros(2), 0, tensor([1, 1, 0]), tensor([1.0, 2.0, 4.0]))
    tensor([4., 3.])
    """
    return scatter(input, dim, index, checks.tensor(src), reduce="add", out=out)


@public
def scatter_add_(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`scatter_add`, in place.

    >>> zeros(2).scatter_add_(0, tensor([1, 1]), ones(2))
    tensor([0., 2.])
    """
    return scatter_(input, dim, index, checks.tensor(src), reduce="add")


def _check_positions(name: str, input: Tensor, dim: int, index: Tensor) -> int:
    dim = shapes.wrap_dim(dim, input._array.ndim)
    if index._array.ndim > 1:
        raise IndexError(f"{name}(): Index is supposed to be a vector, but its shape is {list(index.shape)}")
    if index.dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(f"{name}(): Expected dtype int32 or int64 for index\nConvert it with .long().")
    checks.rows_within(index, (input.shape or (1,))[dim], dim)
    return dim


class IndexSelectBackward0(Node):
    dim: int

    def forward(self, xp: Namespace, input: Array, index: Array) -> Array:
        return xp.take(input, index.reshape(-1), self.dim) if input.ndim else input

    def grad_input(self, grad: Tensor, index: Tensor) -> Tensor:
        return grad.new_zeros(self.input_shape).index_add_(self.dim, index, grad)


@public
def index_select(input: Tensor, dim: int, index: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy of whole rows, or columns, or slices along any `dim`, in the order given.

    >>> index_select(tensor([[1, 2], [3, 4]]), 0, tensor([1, 1, 0]))
    tensor([[3, 4],
            [3, 4],
            [1, 2]])
    """
    dim = _check_positions("index_select", input, dim, index)
    if not input.ndim and index.numel() != 1:
        raise RuntimeError(f"index_select(): Index to scalar can have only 1 value, got {index.numel()} value(s)")
    input._backend.check_room(input.nbytes // max(input.size(dim) if input.ndim else 1, 1) * index.numel())
    return deliver(apply(IndexSelectBackward0(dim), input, index), out)


class IndexAddBackward0(Overwrite):
    dim: int
    alpha: Number

    def forward(self, xp: Namespace, input: Array, index: Array, source: Array) -> Array:
        key = (*[slice(None)] * self.dim, index.reshape(-1))
        xp.add.at(xp.atleast_1d(input), key, source * xp.asarray(self.alpha).astype(source.dtype))

    def grad_input(self, grad: Tensor) -> Tensor:
        return grad

    def grad_source(self, grad: Tensor, index: Tensor, source: Tensor) -> Tensor:
        return grad.index_select(self.dim, index).reshape(source.shape) * self.alpha


def _adding(input: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Number) -> Overwrite:
    dim = _check_positions("index_add", input, dim, index)
    checks.same_dtype("index_add(): self and source must have the same scalar type", input=input, source=source)
    expected = (*input.shape[:dim], index.numel(), *input.shape[dim + 1 :])
    if (source.shape or (1,)) != expected:
        raise RuntimeError(
            f"index_add(): source tensor shape must match self tensor shape, with one slice for each index\n"
            f"That is {list(expected)}, and source has {list(source.shape)}."
        )
    return IndexAddBackward0(dim, checks.number(alpha))


@public
def index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1, out: Tensor | None = None
) -> Tensor:
    """A copy with slice i of `source` added to slice `index[i]`, along `dim`.

    >>> index_add(zeros(2), 0, tensor([1, 1, 0]), tensor([1.0, 2.0, 4.0]))
    tensor([4., 3.])
    """
    return deliver(overwrite_copy(_adding(input, dim, index, source, alpha), input, index, source), out)


@public
def index_add_(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Tensor:
    """`index_add`, in place.

    >>> zeros(2).index_add_(0, tensor([1, 1]), ones(2))
    tensor([0., 2.])
    """
    return _in_place(_adding(input, dim, index, source, alpha), input, index, source)
