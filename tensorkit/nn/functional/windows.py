"""A window that slides over the last axes of an array, which is what convolution and pooling have in common."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

from ... import shapes
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace, Number, Shape
from ...ops import checks


def per_axis(given: Ints, count: int, name: str) -> Shape:
    """Read an argument such as `stride`, which is one number for all axes or one for each."""
    numbers = shapes.integers(given, name)
    if len(numbers) not in (1, count):
        raise RuntimeError(
            f"expected {name} to be a single integer value or a list of {count} values, but got {list(numbers)}"
        )
    return numbers * (count // len(numbers))


def batched_shape(input: Tensor) -> Shape:
    """(batch, channel, height, width), also for a single image."""
    if checks.tensor(input).ndim not in (3, 4):
        raise RuntimeError(f"non-empty 3D or 4D (batch mode) tensor expected for input, but got {list(input.shape)}")
    return (1, *input.shape)[-4:]


@dataclasses.dataclass(frozen=True)
class Window:
    size: Shape  # of the input's last axes, before padding
    kernel: Shape
    stride: Shape
    padding: Shape
    dilation: Shape
    ceil_mode: bool = False  # whether a last window may hang over the far edge

    def __post_init__(self) -> None:
        if min(*self.kernel, *self.stride, *self.dilation) <= 0 or min(self.padding) < 0:
            raise RuntimeError("kernel size, stride and dilation should be greater than zero, and padding not negative")

    @functools.cached_property
    def reach(self) -> Shape:
        """How far a window stretches, gaps included."""
        return tuple((length - 1) * gap + 1 for length, gap in zip(self.kernel, self.dilation, strict=True))

    @functools.cached_property
    def positions(self) -> Shape:
        """How many windows fit along each axis."""
        counts = []
        for size, reach, stride, padding in zip(self.size, self.reach, self.stride, self.padding, strict=True):
            room = size + 2 * padding - reach  # how far the first window can slide
            count = (math.ceil(room / stride) if self.ceil_mode else room // stride) + 1
            if self.ceil_mode and (count - 1) * stride >= size + padding:  # the last would see only padding
                count -= 1
            counts.append(count)
        return tuple(counts)

    def check_room(self, input: Tensor, results_per_position: int = 0) -> None:
        """What `gather` lays out is many times larger than its input."""
        planes = math.prod(input._array.shape[: -len(self.size)])
        count = math.prod(self.positions) * (planes * math.prod(self.kernel) + results_per_position)
        input._backend.check_room(count * input.dtype.itemsize)

    def _padded(self, xp: Namespace, like: Array, front: Shape, filler: Number) -> tuple[Array, tuple[Any, ...]]:
        """An array of filler with room for every window, and the key for the part that the input takes up."""
        ends = zip(self.positions, self.stride, self.reach, self.size, self.padding, strict=True)
        lengths = [max((count - 1) * stride + reach, size + padding) for count, stride, reach, size, padding in ends]
        inside = [slice(start, start + size) for start, size in zip(self.padding, self.size, strict=True)]
        return xp.full((*front, *lengths), filler, like.dtype), (..., *inside)

    def _taps(self) -> Iterator[tuple[Any, ...]]:
        """For each element of the kernel, the key for what it sees as the window slides."""
        for tap in itertools.product(*map(range, self.kernel)):
            starts = [index * gap for index, gap in zip(tap, self.dilation, strict=True)]
            axes = zip(starts, self.positions, self.stride, strict=True)
            yield ..., *[slice(start, start + (count - 1) * step + 1, step) for start, count, step in axes]

    def gather(self, xp: Namespace, input: Array, filler: Number = 0) -> Array:
        """From (batch, channel, *size) to (batch, channel, tap, *positions)."""
        padded, inside = self._padded(xp, input, input.shape[:2], filler)
        padded[inside] = input
        return xp.stack([padded[key] for key in self._taps()], 2)

    def scatter(self, xp: Namespace, taps: Array) -> Array:
        """The other way. Where windows overlap, their values add up."""
        padded, inside = self._padded(xp, taps, taps.shape[:2], 0)
        for index, key in enumerate(self._taps()):
            padded[key] += taps[:, :, index]
        return padded[inside]


def over_image(
    input: Tensor, kernel_size: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil_mode: bool = False
) -> Window:
    """The window that these arguments describe, on an image or a batch of them."""
    window = Window(
        batched_shape(input)[2:],
        per_axis(kernel_size, 2, "kernel_size"),
        per_axis(stride, 2, "stride"),
        per_axis(padding, 2, "padding"),
        per_axis(dilation, 2, "dilation"),
        ceil_mode,
    )
    if min(window.positions) < 1:
        raise RuntimeError(
            f"Output size is too small: a window of {list(window.reach)} does not fit into {list(window.size)}."
        )
    window.check_room(input)
    return window
