"""The arithmetic of the views that `core/strides.py` leaves out. Arguments are taken as already checked."""

from __future__ import annotations

from collections.abc import Container

from ...core.strides import Geometry, from_axes


def diagonal(geometry: Geometry, above: int, row_dim: int, column_dim: int) -> Geometry:
    """One step along a diagonal is a step down and a step across."""
    axes = geometry.axes
    (rows, down), (columns, across) = axes[row_dim], axes[column_dim]
    first_row, first_column = max(-above, 0), max(above, 0)
    length = max(0, min(rows - first_row, columns - first_column))
    start = first_row * down + first_column * across if length else 0
    others = [axis for dim, axis in enumerate(axes) if dim not in (row_dim, column_dim)]
    return from_axes([*others, (length, down + across)], geometry.offset + start)


def unfold(geometry: Geometry, dim: int, size: int, step: int) -> Geometry:
    """Sliding windows: `dim` now hops from window to window, and a new last axis walks inside one."""
    if not geometry.shape:
        return Geometry((size,), (1,), geometry.offset)
    axes = geometry.axes
    length, stride = axes[dim]
    axes[dim] = ((length - size) // step + 1, stride * step)
    return from_axes([*axes, (size, stride)], geometry.offset)


def unsqueeze(geometry: Geometry, dim: int) -> Geometry:
    shape, strides, offset = geometry
    stride = shape[dim] * strides[dim] if dim < len(shape) else 1
    return Geometry((*shape[:dim], 1, *shape[dim:]), (*strides[:dim], stride, *strides[dim:]), offset)


def squeeze(geometry: Geometry, dims: Container[int]) -> Geometry:
    kept = [axis for dim, axis in enumerate(geometry.axes) if axis[0] != 1 or dim not in dims]
    return from_axes(kept, geometry.offset)
