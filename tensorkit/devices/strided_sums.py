"""Adding an array into memory through one set of strides, and reading it back through another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..hints import Array, Namespace

if TYPE_CHECKING:
    from ..declarations import Geometry


def add_through_memory(
    xp: Namespace, input: Array, written: Geometry, read: Geometry, shared: Geometry | None
) -> Array:
    """Each position's sum is divided by the number of elements of `shared` that lie there."""
    start = min(written.offset, read.offset)
    length = 1 + max(_last_position(written), _last_position(read)) - start

    def positions(geometry: Geometry) -> Array:
        grid = xp.asarray(geometry.offset - start)
        for size, stride in geometry.axes:
            grid = grid[..., None] + xp.arange(size) * stride
        return grid.reshape(-1)

    memory = xp.zeros(length, input.dtype)
    xp.add.at(memory, positions(written), input.reshape(-1))
    if shared:
        readers = xp.zeros(length, input.dtype)
        xp.add.at(readers, positions(shared), xp.ones((), input.dtype))
        memory /= xp.maximum(readers, 1)
    return memory[positions(read)].reshape(read.shape)


def _last_position(geometry: Geometry) -> int:
    return geometry.offset + sum(max(size - 1, 0) * stride for size, stride in geometry.axes)
