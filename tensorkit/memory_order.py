"""The strides that PyTorch gives a new result. Mostly, its axes lie in memory as its inputs' do.

None stands for row-major strides.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from .hints import Shape

if TYPE_CHECKING:
    from .declarations import Metadata


def for_copy(original: Metadata) -> Shape | None:
    return original.strides if original.is_dense else _packed(original.shape, [original.strides])


def for_elementwise(shape: Shape, operands: Sequence[Metadata]) -> Shape | None:
    first = operands[0]
    if all(each.shape == shape for each in operands):
        if all(each.is_contiguous for each in operands):
            return None
        if len(shape) == 4 and all(map(is_channels_last, operands)):
            return channels_last(shape)
        if first.is_dense and all(each.strides == first.strides for each in operands):
            return first.strides
    return _packed(shape, [_broadcast_strides(each, shape) for each in operands]) if len(shape) > 1 else None


def suggested_for(input: Metadata, shape: Shape) -> Shape | None:
    """For a layer's result. Its channels lie last if they seem to in the input. Otherwise it is row-major."""
    return channels_last(shape) if len(shape) == input.ndim and suggests_channels_last(input) else None


def channels_last(shape: Shape) -> Shape:
    """Images of shape (N, C, H, W) that lie in memory as (N, H, W, C), with each pixel's channels side by side."""
    return in_order(shape, _channels_innermost(len(shape)))


def is_channels_last(input: Metadata) -> bool:
    """Whether it has just those strides. An axis of size 1 takes no step, so any stride does."""
    axes = zip(input.shape, input.strides, channels_last(input.shape), strict=True)
    return all(size == 1 or stride == wanted for size, stride, wanted in axes)


def suggests_channels_last(input: Metadata) -> bool:
    """Whether a batch of images or volumes has its axes in that order. It may have gaps, as a crop does."""
    if input.ndim not in (4, 5) or not input.numel or not input.strides[1]:
        return False
    order = _channels_innermost(input.ndim)
    steps = [input.strides[dim] for dim in order]
    extents = [input.strides[dim] * input.shape[dim] for dim in order[:-1]]
    is_one_element_each = extents[-1] == steps[0]  # Then both orders fit, and row-major is the default.
    return not is_one_element_each and all(extent <= step for extent, step in zip(extents, steps[1:], strict=True))


def _channels_innermost(ndim: int) -> list[int]:
    return [1, *range(ndim - 1, 1, -1), 0]


def in_order(shape: Shape, inner_first: Iterable[int]) -> Shape:
    """Strides without gaps, given the axes from the shortest stride to the longest."""
    result, step = [0] * len(shape), 1
    for dim in inner_first:
        result[dim] = step
        step *= shape[dim]
    return tuple(result)


def _broadcast_strides(operand: Metadata, shape: Shape) -> Shape:
    axes = [(1, 0)] * (len(shape) - operand.ndim) + operand.geometry.axes
    return tuple(stride if size == full else 0 for (size, stride), full in zip(axes, shape, strict=True))


def _packed(shape: Shape, examples: list[Shape]) -> Shape | None:
    """Strides without gaps that order the axes as the examples do. The first example with an opinion wins."""

    def is_further_out(dim: int, other: int) -> bool | None:
        for example in examples:
            if example[dim] and example[other]:  # a broadcast axis has no place in memory, and so no opinion
                if example[dim] != example[other]:
                    return example[dim] > example[other]
                if shape[dim] > shape[other]:
                    return True
        return None

    last_first = list(reversed(range(len(shape))))
    inner_first = last_first.copy()
    # An insertion sort, because "no opinion" is not an order that `sorted` could work with.
    for start in range(1, len(shape)):
        moving = start
        for place in reversed(range(start)):
            verdict = is_further_out(inner_first[place], inner_first[moving])
            if verdict is False:
                break
            if verdict:
                inner_first[place], inner_first[moving] = inner_first[moving], inner_first[place]
                moving = place
    return None if inner_first == last_first else in_order(shape, inner_first)
