"""Views are arithmetic.

A tensor reads a flat storage through three things: a shape, a stride for each axis, and an offset. Element
[i, j] lives at position

    offset + i * strides[0] + j * strides[1]

A view turns one such geometry into another. That touches no memory, which is why a view costs nothing and sees
every write. The functions here take their arguments as already checked.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors.shape_errors import cannot_broadcast
from ..hints import Shape


class Geometry(NamedTuple):
    shape: Shape
    strides: Shape
    offset: int = 0

    @property
    def axes(self) -> list[tuple[int, int]]:
        """The (size, stride) of each axis."""
        return list(zip(self.shape, self.strides, strict=True))


def from_axes(axes: Iterable[tuple[int, int]], offset: int) -> Geometry:
    shape, strides = tuple(zip(*axes, strict=True)) or ((), ())
    return Geometry(shape, strides, offset)


@functools.lru_cache(maxsize=1024)
def row_major(shape: Shape) -> Shape:
    """The strides of a fresh tensor: the last axis moves one step, and each other axis leaps over those after it."""
    strides, step = [], 1
    for size in reversed(shape):
        strides.append(step)
        step *= max(size, 1)
    return tuple(reversed(strides))


# What a geometry is like


def span(geometry: Geometry) -> int:
    """How many positions lie between the first element and the last, both included."""
    if 0 in geometry.shape:
        return 0
    return 1 + sum((size - 1) * stride for size, stride in geometry.axes)


def is_contiguous(geometry: Geometry) -> bool:
    """Whether reading row by row walks straight through memory. An axis of size 1 takes no step."""
    expected = row_major(geometry.shape)
    return 0 in geometry.shape or all(
        size == 1 or stride == wanted for (size, stride), wanted in zip(geometry.axes, expected, strict=True)
    )


def is_dense(geometry: Geometry) -> bool:
    """Whether the elements fill one block of memory, in any order of the axes."""
    return is_contiguous(permute(geometry, axes_by_stride(geometry)))


def axes_by_stride(geometry: Geometry) -> list[int]:
    """The axes from the longest stride to the shortest."""
    return sorted(range(len(geometry.shape)), key=lambda dim: -geometry.strides[dim])


def has_internal_overlap(geometry: Geometry) -> bool:
    """Whether an axis has stride 0, so that several elements are one position."""
    return 0 in geometry.strides and 0 not in geometry.shape and any(n > 1 and not s for n, s in geometry.axes)


# Taking a part


def select(geometry: Geometry, dim: int, index: int) -> Geometry:
    """x[index]: walk to the index, then forget the axis."""
    shape, strides, offset = geometry
    return Geometry(
        shape[:dim] + shape[dim + 1 :],
        strides[:dim] + strides[dim + 1 :],
        offset + index * strides[dim],
    )


def take_range(geometry: Geometry, dim: int, kept: range) -> Geometry:
    """x[start:stop:step]: walk to the start, and take longer steps."""
    shape, strides, offset = geometry
    return Geometry(
        (*shape[:dim], len(kept), *shape[dim + 1 :]),
        (*strides[:dim], strides[dim] * kept.step, *strides[dim + 1 :]),
        offset + kept.start * strides[dim],
    )


# Rearranging axes


def permute(geometry: Geometry, dims: Sequence[int]) -> Geometry:
    """Reorder the axes. Each takes its stride along, so nothing has to move."""
    shape, strides, offset = geometry
    return Geometry(tuple(shape[dim] for dim in dims), tuple(strides[dim] for dim in dims), offset)


def expand(geometry: Geometry, shape: Shape) -> Geometry:
    """Broadcasting: an axis grows from size 1 by getting stride 0, so every step lands on the same element."""
    if not geometry.shape:
        return Geometry(shape, (0,) * len(shape), geometry.offset)
    axes = geometry.axes
    for dim in range(-1, -len(shape) - 1, -1):
        if -dim > len(axes):
            size, stride = axes[0]
            axes.insert(0, (1, size * stride))
        if axes[dim][0] != shape[dim]:
            axes[dim] = (shape[dim], 0)
    return from_axes(axes, geometry.offset)


# Giving the same elements another shape


def runs(geometry: Geometry) -> list[tuple[int, int]]:
    """Merge neighboring axes wherever one carries on just where the next ends. Gives (length, stride), last first.

    A contiguous tensor is a single run. A transposed matrix is two.
    """
    merged: list[tuple[int, int]] = []
    for size, stride in reversed(geometry.axes or [(1, 1)]):
        if merged and (size == 1 or stride == math.prod(merged[-1])):
            length, step = merged.pop()
            merged.append((length * size, step))
        else:
            merged.append((size, stride))
    return merged


def view(geometry: Geometry, shape: Shape) -> Geometry | None:
    """Read the same elements, in the same order, in a new shape. None if no strides can do that.

    A run can be cut into any axes. But an axis has only one stride, so it cannot cross from one run into another.
    """
    if 0 in shape:
        return geometry if shape == geometry.shape else Geometry(shape, row_major(shape), geometry.offset)
    unplaced, strides = list(shape), []
    for length, step in runs(geometry):
        covered = 1
        while unplaced and (covered < length or unplaced[-1] == 1):
            strides.append(covered * step)
            covered *= unplaced.pop()
        if covered != length:
            return None
    return Geometry(shape, tuple(reversed(strides)), geometry.offset)


# The shape of a new result


def broadcast(*shapes: Sequence[int]) -> Shape:
    """Line the shapes up from the right. In each column the sizes must be equal, or be 1 or missing."""
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for dim in range(-1, -len(shape) - 1, -1):
            if result[dim] == 1:
                result[dim] = shape[dim]
            elif shape[dim] not in (1, result[dim]):
                raise cannot_broadcast(shapes, dim, result[dim], shape[dim])
    return tuple(result)


def fits_into(shape: Sequence[int], target: Sequence[int]) -> bool:
    """Whether `shape` broadcasts to `target` and leaves it as it is."""
    if len(shape) > len(target):
        return False
    last = target[len(target) - len(shape) :]
    return shape == last or all(size in (1, full) for size, full in zip(shape, last, strict=True))
