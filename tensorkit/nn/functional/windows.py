"""A window that slides over the last axes of an array, which is what convolution and pooling have in common."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import operator
from typing import Any, TypeVar, cast

from ... import shapes
from ...core import dtypes
from ...core.metadata import Metadata, describe
from ...core.op import Op
from ...core.strides import row_major
from ...core.tensor import Tensor
from ...data_types.parsing import dtype_of_numpy
from ...devices import Backend
from ...hints import Array, Ints, Namespace, Number, Shape
from ...memory_order import suggested_for
from ...ops import checks

Operation = TypeVar("Operation", bound=Op)

_subclass: Any = functools.cache(lambda op, name: type(name, (op,), {}))


def named(op: type[Operation], node_name: str) -> type[Operation]:
    """The same operation under another name. PyTorch has a node for each mode, and for each number of axes."""
    return cast(type[Operation], _subclass(op, node_name))


def per_axis(given: Ints, count: int, name: str) -> Shape:
    """Read an argument such as `stride`, which is one number for all axes or one for each."""
    if type(given) is int:
        return (given,) * count
    numbers = shapes.integers(given, name)
    if len(numbers) not in (1, count):
        raise RuntimeError(
            f"expected {name} to be a single integer value or a list of {count} values, but got {list(numbers)}"
        )
    return numbers * (count // len(numbers))


def image_size(input: Tensor, count: int = 2) -> Shape:
    """The height and width of an image, or of a batch of them. A volume has a `count` of 3 such axes."""
    if len(shape := checks.tensor(input)._metadata.shape) - count not in (1, 2):
        raise RuntimeError(
            f"non-empty {count + 1}D or {count + 2}D (batch mode) tensor expected for input, but got {list(shape)}"
        )
    return shape[-count:]


def in_format_of(input: Metadata, result: Metadata, count: int) -> Metadata:
    """Make a result channels-last if its input is. Only a batch can be, with two axes in front of the last `count`."""
    return result.new(strides=suggested_for(input, result.shape) if input.ndim == count + 2 else None)


@dataclasses.dataclass(frozen=True, eq=False)
class Window:
    """Each element of the kernel is called a tap. The axes in front, such as batch and channel, are left alone."""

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

    @functools.cached_property
    def padded_size(self) -> Shape:
        """With room for the input, and for every window."""
        axes = zip(self.positions, self.stride, self.reach, self.size, self.padding, strict=True)
        return tuple(max((count - 1) * stride + reach, size + padding) for count, stride, reach, size, padding in axes)

    @functools.cached_property
    def _inside(self) -> tuple[Any, ...]:
        """The key for the part of a padded array that the input takes up."""
        return ..., *[slice(start, start + size) for start, size in zip(self.padding, self.size, strict=True)]

    @functools.cached_property
    def _tap_keys(self) -> list[tuple[Any, ...]]:
        """For each tap, the key for what it sees of a padded array as the window slides."""
        slices = [
            [slice(tap * gap, tap * gap + (count - 1) * step + 1, step) for tap in range(length)]
            for length, gap, count, step in zip(self.kernel, self.dilation, self.positions, self.stride, strict=True)
        ]
        return list(itertools.product([...], *slices))

    def gather(self, backend: Backend, input: Array, filler: Number = 0) -> Array:
        """From (..., *size) to (..., tap, *positions)."""
        front, padded = input.shape[: -len(self.size)], input
        if self.padded_size != self.size or not input.flags.c_contiguous:
            padded = backend.xp.full((*front, *self.padded_size), filler, input.dtype)
            padded[self._inside] = input
        view, copy = _unfolded(self, front, dtype_of_numpy(input.dtype), backend)
        taps = backend.empty(copy)
        taps[...] = backend.window(backend.memory_under(padded), view, 0)
        return taps.reshape(*front, math.prod(self.kernel), *self.positions)

    def scatter(self, xp: Namespace, taps: Array) -> Array:
        """The other way. Where windows overlap, their values add up."""
        front = taps.shape[: -len(self.size) - 1]
        padded, everything = xp.zeros((*front, *self.padded_size), taps.dtype), (slice(None),) * len(front)
        for tap, key in enumerate(self._tap_keys):
            seen = padded[key]
            seen += taps[*everything, tap]
        return padded if self.padded_size == self.size else padded[self._inside]


@functools.lru_cache(maxsize=1024)
def _unfolded(window: Window, front: Shape, dtype: dtypes.dtype, backend: Backend) -> tuple[Metadata, Metadata]:
    """A view of all the windows in a padded array, as (..., *kernel, *positions), and a contiguous copy of it."""
    strides = row_major((*front, *window.padded_size))
    outer, inner = strides[: len(front)], strides[len(front) :]
    between_taps, between_windows = map(operator.mul, inner, window.dilation), map(operator.mul, inner, window.stride)
    shape = (*front, *window.kernel, *window.positions)
    view = describe(dtype, shape, backend, (*outer, *between_taps, *between_windows))
    return view, view.new()


# Equal arguments give one window, which works out its positions only once, and is a quick key for plans.
sliding = functools.lru_cache(maxsize=1024)(Window)


@functools.lru_cache(maxsize=1024)
def fitting(*fields: Any) -> Window:
    """Like `sliding`, but it has to fit at least once."""
    window = sliding(*fields)
    if min(window.positions) < 1:
        raise RuntimeError(
            f"Output size is too small: a window of {list(window.reach)} does not fit into {list(window.size)}."
        )
    return window


def over_image(
    size: Shape, kernel_size: Ints, stride: Ints, padding: Ints, dilation: Ints, ceil_mode: bool = False
) -> Window:
    """The window that these arguments describe, on an image or a volume of this size."""
    count = len(size)
    return fitting(
        size,
        per_axis(kernel_size, count, "kernel_size"),
        per_axis(stride, count, "stride"),
        per_axis(padding, count, "padding"),
        per_axis(dilation, count, "dilation"),
        bool(ceil_mode),
    )
