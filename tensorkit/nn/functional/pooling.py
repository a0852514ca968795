"""Shrinking images and sequences, by keeping the largest or the mean of each window."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...boundary import public
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace, Shape
from ...ops import checks
from ...ops.creation.casts import moved
from ...ops.indexing.joining import stack
from ...ops.unported.apply import apply, compute
from ...ops.unported.node import Node
from .windows import Window, batched_shape, over_image, per_axis


def _stride(stride: Ints | None, kernel_size: Ints) -> Ints:
    """Left out, it is the size of the window."""
    return kernel_size if stride is None or stride in ((), []) else stride


def _window(
    input: Tensor, kernel_size: Ints, stride: Ints | None, padding: Ints, dilation: Ints, ceil_mode: bool
) -> Window:
    window = over_image(input, kernel_size, _stride(stride, kernel_size), padding, dilation, ceil_mode)
    if any(2 * border > reach for border, reach in zip(window.padding, window.reach, strict=True)):
        raise RuntimeError(f"pad should be at most half of effective kernel size, but got pad={list(window.padding)}")
    return window


def _flat_images(array: Array) -> Array:
    return array.reshape(*array.shape[:-2], math.prod(array.shape[-2:]))


def _batched(array: Array) -> Array:
    return array if array.ndim == 4 else array[None]


class MaxPool2DWithIndicesBackward0(Node):
    """Only the winner of each window gets its gradient."""

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        return xp.take_along_axis(_flat_images(input), _flat_images(indices), -1).reshape(indices.shape)

    def grad_input(self, grad: Tensor, input: Tensor, indices: Tensor) -> Tensor:
        planes = grad.new_zeros(input.shape).flatten(-2)
        return planes.scatter_add(-1, indices.flatten(-2), grad.flatten(-2)).view(input.shape)


@public
def max_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest element of each window. Unless `stride` says otherwise, windows do not overlap. A new tensor.

    >>> F.max_pool2d(arange(8.0).view(1, 2, 4), 2)
    tensor([[[5., 7.]]])
    """
    window = _window(input, kernel_size, stride, padding, dilation, ceil_mode)

    def winners(xp: Namespace, array: Array) -> Array:
        """Where each window's largest element is, counting through the image row by row."""
        places = window.gather(xp, xp.arange(math.prod(window.size)).reshape(1, 1, *window.size), -1)
        floats = _batched(array).astype(xp.result_type(array, 1.0), copy=False)
        values = window.gather(xp, floats, -math.inf)
        best = xp.take_along_axis(places, values.argmax(2, keepdims=True), 2)
        # A window of nothing but -inf may have picked its padding.
        return xp.where(best < 0, places.max(2, keepdims=True), best).reshape(*array.shape[:-2], *window.positions)

    indices = compute(winners, input)
    result = apply(MaxPool2DWithIndicesBackward0(), input, indices)
    return (result, indices) if return_indices else result


class Averaging(Node):
    window: Window
    divisors: Array  # one for each position of the window


class AvgPool2DBackward0(Averaging):
    def forward(self, xp: Namespace, input: Array) -> Array:
        totals = self.window.gather(xp, _batched(input)).sum(2)
        return (totals / self.divisors).astype(input.dtype).reshape(*input.shape[:-2], *self.window.positions)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return apply(AvgPool2DBackwardBackward0(self.window, self.divisors), grad)


class AvgPool2DBackwardBackward0(Averaging):
    """Shares each window's gradient out among its elements."""

    def forward(self, xp: Namespace, upstream: Array) -> Array:
        shares = _batched((upstream / self.divisors).astype(upstream.dtype))[:, :, None]
        taps = xp.broadcast_to(shares, (*shares.shape[:2], math.prod(self.window.kernel), *self.window.positions))
        return self.window.scatter(xp, taps).reshape(*upstream.shape[:-2], *self.window.size)

    def grad_upstream(self, grad: Tensor) -> Tensor:
        return apply(AvgPool2DBackward0(self.window, self.divisors), grad)


@public
def avg_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """The mean of each window. A new tensor.

    >>> F.avg_pool2d(arange(8.0).view(1, 2, 4), 2)
    tensor([[[2.5000, 4.5000]]])
    """
    window = _window(input, kernel_size, stride, padding, 1, ceil_mode)
    if divisor_override == 0:
        raise RuntimeError("divisor must be not zero")
    divisors = divisor_override or _areas(input._backend.xp, window, count_include_pad)
    return apply(AvgPool2DBackward0(window, divisors), input)


def _areas(xp: Namespace, window: Window, count_include_pad: bool) -> Array:
    """How many elements each position of the window covers. At the edges it can be fewer than elsewhere."""
    lengths = []
    for axis in (0, 1):
        margin = window.padding[axis] if count_include_pad else 0
        starts = xp.arange(window.positions[axis]) * window.stride[axis] - window.padding[axis]
        ends = starts + window.kernel[axis]
        lengths.append(xp.minimum(ends, window.size[axis] + margin) - xp.maximum(starts, -margin))
    heights, widths = lengths
    return heights[:, None] * widths


def _spans(size: int, count: int) -> list[range]:
    """`count` windows, as even as can be, that cover an axis."""
    return [range(each * size // count, math.ceil((each + 1) * size / count)) for each in range(count)]


def _wanted_size(input: Tensor, output_size: int | Sequence[int | None]) -> list[int]:
    """The result's height and width. None keeps the input's."""
    given = output_size if isinstance(output_size, Sequence) else (output_size, output_size)
    if len(given) != 2 or any(each is not None and each < 1 for each in given):
        raise RuntimeError(f"output_size must be one positive size, or a height and a width, not {output_size}")
    return [old if new is None else new for old, new in zip(batched_shape(input)[2:], given, strict=True)]


@public
def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """Average over whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_avg_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[2.5000, 4.5000]]])
    """
    wanted = _wanted_size(input, output_size)
    if wanted == [1, 1]:
        return input.mean((-1, -2), keepdim=True)
    # Along each axis the averaging is a matrix, with a row for each window.
    matrices = []
    for size, count in zip(input.shape[-2:], wanted, strict=True):
        inside = [[each in span for each in range(size)] for span in _spans(size, count)]
        rows = moved(input.new_tensor(inside, device="cpu"), input._backend, "detour")
        matrices.append(rows / rows.sum(1, keepdim=True))
    return matrices[0] @ input @ matrices[1].t()


@public
def adaptive_max_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The largest element of whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_max_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[5., 7.]]])
    """
    height, width = _wanted_size(input, output_size)
    for dim, count in (-1, width), (-2, height):
        windows = [input.narrow(dim, span.start, len(span)) for span in _spans(input.size(dim), count)]
        input = stack([each.max(dim).values for each in windows], dim)
    return input


# Pooling a sequence is pooling an image with one row.


def _as_one_row(input: Tensor) -> Tensor:
    if checks.tensor(input).ndim not in (2, 3):
        raise RuntimeError(f"Expected 2D or 3D (batch mode) tensor for input, but got {list(input.shape)}")
    return input.unsqueeze(-2)


def _along_row(given: Ints, across: int = 1) -> Shape:
    return (across, *per_axis(given, 1, "each size"))


def _row_window(kernel_size: Ints, stride: Ints | None, padding: Ints) -> tuple[Shape, Shape, Shape]:
    return _along_row(kernel_size), _along_row(_stride(stride, kernel_size)), _along_row(padding, across=0)


@public
def max_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest element of each window along the last axis. A new tensor.

    >>> F.max_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 2)
    tensor([[3., 2.]])
    """
    window = _row_window(kernel_size, stride, padding)
    result, indices = max_pool2d(_as_one_row(input), *window, _along_row(dilation), ceil_mode, return_indices=True)
    return (result.squeeze(-2), indices.squeeze(-2)) if return_indices else result.squeeze(-2)


@public
def avg_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window along the last axis. A new tensor.

    >>> F.avg_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 2)
    tensor([[2., 1.]])
    """
    window = _row_window(kernel_size, stride, padding)
    return avg_pool2d(_as_one_row(input), *window, ceil_mode, count_include_pad).squeeze(-2)


@public
def adaptive_avg_pool1d(input: Tensor, output_size: Ints) -> Tensor:
    """Average the last axis down to `output_size`. A new tensor.

    >>> F.adaptive_avg_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 1)
    tensor([[1.5000]])
    """
    return adaptive_avg_pool2d(_as_one_row(input), _along_row(output_size)).squeeze(-2)
