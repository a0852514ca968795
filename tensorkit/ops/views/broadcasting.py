"""Broadcasting made visible: views in which one element stands for many."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import strides
from ...core.basic_ops import ExpandBackward0, sum_to_shape
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors import shape_errors
from ...errors.lines import warn
from ...hints import Ints, Shape
from .. import checks

__all__ = ["broadcast_shapes", "broadcast_tensors", "broadcast_to", "meshgrid"]


@functools.lru_cache(maxsize=1024)
def _expanding(shape: Shape, sizes: Shape) -> ExpandBackward0:
    wanted = list(sizes)
    if len(wanted) < len(shape):
        raise RuntimeError(
            f"expand: the number of sizes provided ({len(wanted)}) must be greater or equal to the number of "
            f"dimensions in the tensor ({len(shape)})\nA tensor of shape {list(shape)} cannot become {wanted}."
        )
    for dim in range(-1, -len(shape) - 1, -1):
        if wanted[dim] == -1:
            wanted[dim] = shape[dim]
        elif shape[dim] not in (1, wanted[dim]):
            raise RuntimeError(
                f"The expanded size of the tensor ({wanted[dim]}) must match the existing size ({shape[dim]}) "
                f"at non-singleton dimension {len(wanted) + dim}.\n"
                f"{shape_errors.aligned({'from': shape, 'to': wanted}, dim)}\n"
                "Shapes line up from the right, and only a size of 1 can stretch."
            )
    if -1 in wanted:
        raise RuntimeError("The expanded size of the tensor (-1) isn't allowed in a leading, non-existing dimension")
    return ExpandBackward0(shapes.check_sizes(tuple(wanted)))


@public
def expand(self: Tensor, *sizes: Ints, size: Ints | None = None, implicit: bool = False) -> Tensor:
    """A view in which axes of size 1 look longer, by having stride 0. A size of -1 leaves an axis as it is.

    >>> tensor([1, 2, 3]).expand(2, -1).stride()
    (0, 1)
    """
    return apply(_expanding(self._metadata.shape, shapes.variadic(sizes, size)), self)


@public
def expand_as(self: Tensor, other: Tensor) -> Tensor:
    """A view expanded to the shape of `other`.

    >>> tensor([1, 2]).expand_as(zeros(2, 2))
    tensor([[1, 2],
            [1, 2]])
    """
    return apply(_expanding(self._metadata.shape, other._metadata.shape), self)


@public
def broadcast_to(input: Tensor, size: Ints) -> Tensor:
    """`expand` under NumPy's name: a view.

    >>> broadcast_to(tensor([1, 2]), (2, 2))
    tensor([[1, 2],
            [1, 2]])
    """
    return apply(_expanding(input._metadata.shape, shapes.integers(size)), input)


@public
def broadcast_shapes(*sizes: Ints) -> shapes.Size:
    """The shape that tensors of these shapes broadcast to.

    >>> broadcast_shapes((4, 1), (3,))
    torch.Size([4, 3])
    """
    return shapes.Size(strides.broadcast(*[shapes.check_sizes(shapes.integers(each)) for each in sizes]))


@public
def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Views of the tensors, all expanded to their common shape.

    >>> broadcast_tensors(tensor([1, 2]), tensor(0))
    (tensor([1, 2]), tensor([0, 0]))
    """
    shape = strides.broadcast(*[each._metadata.shape for each in tensors])
    return tuple([each if each._metadata.shape == shape else apply(ExpandBackward0(shape), each) for each in tensors])


@public
def sum_to_size(self: Tensor, *sizes: Ints, size: Ints | None = None) -> Tensor:
    """Undo broadcasting, by summing over the axes that it would add or stretch. A new tensor, if there are any.

    >>> ones(4, 3).sum_to_size(1, 3)
    tensor([[4., 4., 4.]])
    """
    wanted, shape = shapes.variadic(sizes, size), self._metadata.shape
    if not strides.fits_into(wanted, shape):
        raise RuntimeError(f"size {list(wanted)} is not expandable to size {list(shape)}.")
    return sum_to_shape(self, wanted)


@public
def meshgrid(*tensors: Tensor | Sequence[Tensor], indexing: str | None = None) -> tuple[Tensor, ...]:
    """Views of each vector spread over the grid that they all span. With `indexing="xy"` the first two axes swap.

    >>> meshgrid(tensor([1, 2]), tensor([7, 8, 9]), indexing="ij")[0]
    tensor([[1, 1, 1],
            [2, 2, 2]])
    """
    vectors = checks.tensors(tensors)
    if not vectors or any(each.ndim > 1 for each in vectors):
        raise RuntimeError("meshgrid: Expected 0D or 1D tensor in the tensor list, and at least one")
    if len({each.dtype for each in vectors}) > 1:
        raise RuntimeError("meshgrid expects all tensors to have the same dtype")
    if indexing is None:
        warn("meshgrid: it will be required to pass the indexing argument. Pass indexing='ij' for today's result.")
    elif indexing not in ("ij", "xy"):
        raise RuntimeError(f'meshgrid: indexing must be one of "xy" or "ij", but received: {indexing}')
    dims = list(range(len(vectors)))
    if indexing == "xy":
        dims[:2] = reversed(dims[:2])
    shape = [vectors[dim].numel() for dim in dims]
    return tuple(
        each.view([each.numel() if other == dim else 1 for other in range(len(dims))]).expand(shape)
        for each, dim in zip(vectors, dims, strict=True)
    )
