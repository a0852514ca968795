"""Conveniences for cutting, turning and joining, most of them with NumPy's names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import _tensor, dtypes, layouts, shapes
from ..boundary import public
from ..hints import Ints, Number, Operand
from . import checks
from .broadcasting import broadcast_tensors
from .joining import cat, stack

if TYPE_CHECKING:
    from .._tensor import Tensor

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "cartesian_prod",
    "column_stack",
    "diag_embed",
    "diff",
    "dstack",
    "fliplr",
    "flipud",
    "hsplit",
    "index_fill",
    "rot90",
    "tensor_split",
    "vsplit",
]


@public
def atleast_1d(input: Tensor) -> Tensor:
    """The tensor itself, or a view with one axis if it has none.

    >>> atleast_1d(tensor(7))
    tensor([7])
    """
    return input if checks.tensor(input).ndim else input.view(1)


@public
def atleast_2d(input: Tensor) -> Tensor:
    """The tensor itself, or a view of it as one row if it has fewer than two axes.

    >>> atleast_2d(tensor([1, 2]))
    tensor([[1, 2]])
    """
    return input if checks.tensor(input).ndim > 1 else atleast_1d(input).unsqueeze(0)


@public
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join side by side, with each vector as a column. A new tensor.

    >>> column_stack([tensor([1, 2]), tensor([3, 4])])
    tensor([[1, 3],
            [2, 4]])
    """
    return cat([each.reshape(-1, 1) if each.ndim < 2 else each for each in tensors], 1)


@public
def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along the third axis, which is added if need be. A new tensor.

    >>> dstack([zeros(4, 5), zeros(4, 5)]).shape
    torch.Size([4, 5, 2])
    """
    return cat([atleast_2d(each).unsqueeze(2) if each.ndim < 3 else each for each in tensors], 2)


@public
def cartesian_prod(*tensors: Tensor) -> Tensor:
    """A row for each way to take one element from each vector. A new tensor, unless there is only one vector.

    >>> cartesian_prod(tensor([1, 2]), tensor([7]))
    tensor([[1, 7],
            [2, 7]])
    """
    if any(each.ndim != 1 for each in tensors):
        raise RuntimeError(f"Expect a 1D vector, but got shapes {[list(each.shape) for each in tensors]}")
    if len(tensors) == 1:
        return tensors[0]
    grids = broadcast_tensors(
        *[each.view(len(each), *[1] * (len(tensors) - 1 - axis)) for axis, each in enumerate(tensors)]
    )
    return stack([each.flatten() for each in grids], 1)


@public
def tensor_split(input: Tensor, indices_or_sections: Ints | Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut into that many nearly equal views, or cut at the given indices.

    >>> tensor_split(arange(5), 3)
    (tensor([0, 1]), tensor([2, 3]), tensor([4]))
    """
    if not input.ndim:
        raise RuntimeError("tensor_split expected at least a 1-dimensional tensor")
    dim, length = shapes.wrap_dim(dim, input.ndim), input.size(dim)
    cuts = indices_or_sections.tolist() if isinstance(indices_or_sections, _tensor.Tensor) else indices_or_sections
    if not isinstance(cuts, Sequence):
        if (count := shapes.whole(cuts, "sections")) <= 0:
            raise RuntimeError(f"number of sections must be larger than 0, got {count}")
        cuts = [each * (length // count) + min(each, length % count) for each in range(1, count)]
    before = (slice(None),) * dim
    return tuple(input[*before, start:end] for start, end in zip([0, *cuts], [*cuts, length], strict=True))


def _split_evenly(name: str, input: Tensor, cuts: Ints, dim: int) -> tuple[Tensor, ...]:
    pieces = tensor_split(input, cuts, dim)
    if isinstance(cuts, int) and input.shape[dim] % cuts:
        raise RuntimeError(
            f"{name}: the size {input.shape[dim]} of dimension {dim} is not divisible by {cuts}. Use tensor_split."
        )
    return pieces


@public
def hsplit(input: Tensor, indices_or_sections: Ints) -> tuple[Tensor, ...]:
    """Cut the columns into equal views, or at the given indices.

    >>> hsplit(arange(4).view(1, 4), 2)
    (tensor([[0, 1]]), tensor([[2, 3]]))
    """
    return _split_evenly("hsplit", input, indices_or_sections, int(input.ndim > 1))


@public
def vsplit(input: Tensor, indices_or_sections: Ints) -> tuple[Tensor, ...]:
    """Cut the rows into equal views, or at the given indices.

    >>> vsplit(arange(4).view(2, 2), 2)
    (tensor([[0, 1]]), tensor([[2, 3]]))
    """
    if input.ndim < 2:
        raise RuntimeError(f"vsplit requires a tensor with at least 2 dimensions, but got {input.ndim}")
    return _split_evenly("vsplit", input, indices_or_sections, 0)


@public
def fliplr(input: Tensor) -> Tensor:
    """Reverse the columns. A copy.

    >>> fliplr(tensor([[1, 2]]))
    tensor([[2, 1]])
    """
    if input.ndim < 2:
        raise RuntimeError("Input must be >= 2-d.")
    return input.flip(1)


@public
def flipud(input: Tensor) -> Tensor:
    """Reverse the rows. A copy.

    >>> flipud(tensor([1, 2]))
    tensor([2, 1])
    """
    if not input.ndim:
        raise RuntimeError("Input must be >= 1-d.")
    return input.flip(0)


@public
def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """Turn anticlockwise by `k` right angles. A copy.

    >>> rot90(tensor([[1, 2], [3, 4]]))
    tensor([[2, 4],
            [1, 3]])
    """
    k, dims = shapes.whole(k, "k"), shapes.sequence(dims, "dims")
    if len(dims) != 2 or input.ndim < 2 or (dims[0] - dims[1]) % input.ndim == 0:
        raise RuntimeError(f"rot90 needs two different dimensions, but got {list(dims)} for {input.ndim} dimension(s)")
    if k % 2:
        return input.flip(dims[k % 4 == 1]).transpose(*dims)
    return input.flip(dims) if k % 4 else input.clone(memory_format=layouts.contiguous_format)


@public
def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """Each element minus the one before it, `n` times over. A new tensor.

    >>> diff(tensor([1, 4, 9]))
    tensor([3, 5])
    """
    if not input.ndim or n < 0:
        raise RuntimeError("diff expects input to be at least one-dimensional, and n not to be negative")
    if n and (prepend is not None or append is not None):
        input = cat([each for each in (prepend, input, append) if each is not None], dim)
    for _ in range(min(n, input.size(dim))):
        later, earlier = (input.narrow(dim, start, input.size(dim) - 1) for start in (1, 0))
        input = later ^ earlier if input.dtype is dtypes.bool_ else later - earlier
    return input if n else input.clone()


@public
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Make each vector along the last axis the diagonal of a matrix. A new tensor.

    >>> diag_embed(tensor([[1, 2]]))
    tensor([[[1, 0],
             [0, 2]]])
    """
    side = input.size(-1) + abs(offset)
    result = input.new_zeros(*input.shape[:-1], side, side)
    result.diagonal(offset, -2, -1).copy_(input)
    if (dim1, dim2) == (-2, -1):
        return result
    return result.movedim((-2, -1), (dim1, dim2)).contiguous()


@public
def fill_diagonal_(self: Tensor, fill_value: Number) -> Tensor:
    """Set the places whose indices are all equal, in place.

    >>> zeros(2, 2).fill_diagonal_(5)
    tensor([[5., 0.],
            [0., 5.]])
    """
    if self.ndim < 2 or (self.ndim > 2 and len(set(self.shape)) > 1):
        raise RuntimeError(f"fill_diagonal_ needs a matrix, or more dimensions of equal length, not {list(self.shape)}")
    self.as_strided((min(self.shape),), (sum(self.stride()),)).fill_(fill_value)
    return self


@public
def index_fill_(self: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """Fill the slices that `index` names along `dim`, in place.

    >>> zeros(3).index_fill_(0, tensor([0, 2]), 1)
    tensor([1., 0., 1.])
    """
    checks.index_dtype("index_fill_", index)
    if index.ndim > 1:
        raise RuntimeError("index_fill_(): Index has to be a vector/scalar")
    atleast_1d(self)[*[slice(None)] * shapes.wrap_dim(dim, self.ndim), index] = value
    return self


@public
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """A copy, with the slices that `index` names along `dim` filled.

    >>> index_fill(zeros(3), 0, tensor([1]), 7)
    tensor([0., 7., 0.])
    """
    return index_fill_(input.clone(), dim, index, value)
