"""The strides of new tensors. Copies and element-wise results keep their inputs' order of axes in memory."""

from __future__ import annotations

import functools

from . import strides
from .hints import Shape
from .strides import Geometry

__all__ = ["contiguous_format", "layout", "memory_format", "preserve_format", "strided"]


class _Constant:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __reduce__(self) -> str:
        return self._name


class layout(_Constant):
    """How elements are found in memory. Here that is always by strides.

    >>> zeros(2).layout
    torch.strided
    """


class memory_format(_Constant):
    """Which strides a copy gets: row by row (`contiguous_format`) or like the original (`preserve_format`).

    >>> zeros(2, 3).t().clone(memory_format=contiguous_format).stride()
    (2, 1)
    """


strided = layout("strided")
contiguous_format = memory_format("contiguous_format")
preserve_format = memory_format("preserve_format")


def for_copy(original: Geometry, wanted: memory_format | None = None) -> Shape:
    if wanted is contiguous_format:
        return strides.row_major(original.shape)
    if wanted is not None and wanted is not preserve_format:
        raise TypeError(f"memory_format must be contiguous_format or preserve_format, not {wanted!r}")
    return original.strides if strides.is_dense(original) else _packed(original.shape, [original.strides])


@functools.lru_cache(maxsize=1024)
def for_elementwise(shape: Shape, operands: tuple[Geometry, ...]) -> Shape:
    first = operands[0]
    if all(each.shape == shape for each in operands):
        if all(map(strides.is_contiguous, operands)):
            return strides.row_major(shape)
        if strides.is_dense(first) and all(each.strides == first.strides for each in operands):
            return first.strides
    return _packed(shape, [_broadcast_strides(each, shape) for each in operands])


def column_major(shape: Shape) -> Shape:
    """Matrices stored column by column, as linear algebra routines return them."""
    *batch, across, down = strides.row_major((*shape[:-2], shape[-1], shape[-2]))
    return (*batch, down, across)


def _broadcast_strides(operand: Geometry, shape: Shape) -> Shape:
    axes = [(1, 0)] * (len(shape) - len(operand.shape)) + operand.axes
    return tuple(stride if size == full else 0 for (size, stride), full in zip(axes, shape, strict=True))


def _packed(shape: Shape, examples: list[Shape]) -> Shape:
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
        return strides.row_major(shape)
    result, step = [0] * len(shape), 1
    for dim in inner_first:
        result[dim] = step
        step *= shape[dim]
    return tuple(result)
