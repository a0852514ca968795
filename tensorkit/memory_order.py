"""The strides that PyTorch gives a copy or an element-wise result: its axes lie in memory as its inputs' do.

None stands for row-major strides.
"""

from __future__ import annotations

from collections.abc import Sequence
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
        if first.is_dense and all(each.strides == first.strides for each in operands):
            return first.strides
    return _packed(shape, [_broadcast_strides(each, shape) for each in operands]) if len(shape) > 1 else None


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
        for slot in reversed(range(start)):
            verdict = is_further_out(inner_first[slot], inner_first[moving])
            if verdict is False:
                break
            if verdict:
                inner_first[slot], inner_first[moving] = inner_first[moving], inner_first[slot]
                moving = slot
    if inner_first == last_first:
        return None
    result, step = [0] * len(shape), 1
    for dim in inner_first:
        result[dim] = step
        step *= shape[dim]
    return tuple(result)
