"""Shrinking images and sequences, by keeping the largest or the mean of each window."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.grad_mode import state
from ...core.graph import requires_grad
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices import Backend
from ...hints import Array, Ints, Namespace, Shape
from ...ops import checks
from ...ops.indexing.joining import stack
from ...ops.tables import table
from ...ops.views.reshaping import SqueezeBackward1, UnsqueezeBackward0
from .windows import Window, fitting, image_size, over_image, per_axis

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_max_pool2d",
    "avg_pool1d",
    "avg_pool2d",
    "max_pool1d",
    "max_pool2d",
]

_TAPS = -3  # their axis, in what `Window.gather` gives for images


def _stride(stride: Ints | None, kernel_size: Ints) -> Ints:
    """Left out, it is the size of the window."""
    return kernel_size if stride is None or stride in ((), []) else stride


class Pooling(Op):
    window: Window
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        padding = self.window.padding
        if any(2 * border > reach for border, reach in zip(padding, self.window.reach, strict=True)):
            raise RuntimeError(f"pad should be at most half of effective kernel size, but got pad={list(padding)}")
        return input.new((*input.shape[:-2], *self.window.positions))


class MaxPool(Pooling):
    """For floats, when neither the caller nor autograd has a use for the indices."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.maximum.reduce(self.window.gather(self.backend, input, -math.inf), _TAPS)


class MaxPoolIndices(Pooling):
    """Where each window's largest element is, counting through the image row by row. Of equals, it is the first."""

    def rule(self, input: Metadata) -> Metadata:
        return super().rule(input).new(dtype=dtypes.int64)

    def compute_dtype(self) -> dtypes.dtype | None:
        """One that has -inf, to pad with."""
        return None if self.inputs[0].dtype.is_floating_point else dtypes.float64

    @table
    def countdown(self, xp: Namespace) -> Array:
        """`argmax` is slow over a short axis. Number the pixels backwards instead, so the first has the highest."""
        numbers = xp.arange(math.prod(self.window.size) - 1, -1, -1, "int32")
        return self.window.gather(self.backend, numbers.reshape(self.window.size))

    def forward(self, xp: Namespace, input: Array) -> Array:
        taps = self.window.gather(self.backend, input, -math.inf)
        is_largest = (taps == xp.maximum.reduce(taps, _TAPS, keepdims=True)) | xp.isnan(taps)
        highest = xp.maximum.reduce(is_largest * self.countdown, _TAPS).astype("int64")
        return xp.constant(math.prod(self.window.size) - 1, highest.dtype) - highest


class AtIndices(Op):
    shape: Shape  # of the images
    is_predictable = True

    @table
    def starts(self, xp: Namespace) -> Array:
        """Adding these turns indices within each image into indices within the whole batch."""
        batch = self.shape[:-2]
        return (xp.arange(math.prod(batch)) * math.prod(self.shape[-2:])).reshape(*batch, 1, 1)


class MaxPool2DWithIndicesBackward0(AtIndices):
    """Only the largest element of each window gets its gradient."""

    def rule(self, input: Metadata, indices: Metadata) -> Metadata:
        return input.new(indices.shape)

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        return input.take(indices + self.starts)

    def grad_input(self, grad: Tensor, input: Tensor, indices: Tensor) -> Tensor:
        return apply(MaxPool2DWithIndicesBackwardBackward0(self.shape), grad, indices)


class MaxPool2DWithIndicesBackwardBackward0(AtIndices):
    def rule(self, upstream: Metadata, indices: Metadata) -> Metadata:
        return upstream.new(self.shape)

    def forward(self, xp: Namespace, upstream: Array, indices: Array) -> Array:
        result = xp.zeros(self.shape, upstream.dtype)
        xp.add.at(result.ravel(), (indices + self.starts).ravel(), upstream.ravel())
        return result

    def grad_upstream(self, grad: Tensor, indices: Tensor) -> Tensor:
        return apply(MaxPool2DWithIndicesBackward0(self.shape), grad, indices)


def _max_pool(input: Tensor, window: Window, return_indices: bool = False) -> Any:
    needs_indices = return_indices or (state.grad_enabled and requires_grad(input))
    if not needs_indices and input._metadata.dtype.is_floating_point:
        return apply(MaxPool(window), input)
    indices = apply(MaxPoolIndices(window), input)
    result = apply(MaxPool2DWithIndicesBackward0(input._metadata.shape), input, indices)
    return (result, indices) if return_indices else result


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
    window = over_image(input, kernel_size, _stride(stride, kernel_size), padding, dilation, ceil_mode)
    return _max_pool(input, window, return_indices)


class Averaging(Pooling):
    count_include_pad: bool
    divisor_override: int | None

    def divisors(self, xp: Namespace) -> Array | int:
        """How many elements each position of the window covers. At the edges it can be fewer than elsewhere."""
        window, lengths = self.window, []
        if self.divisor_override or window.padded_size == window.size:
            return self.divisor_override or math.prod(window.kernel)
        for axis in (0, 1):
            margin = window.padding[axis] if self.count_include_pad else 0
            starts = xp.arange(window.positions[axis]) * window.stride[axis] - window.padding[axis]
            ends = starts + window.kernel[axis]
            lengths.append(xp.minimum(ends, window.size[axis] + margin) - xp.maximum(starts, -margin))
        heights, widths = lengths
        return heights[:, None] * widths


class AvgPool2DBackward0(Averaging):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.add.reduce(self.window.gather(self.backend, input), _TAPS) / self.divisors(xp)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return apply(AvgPool2DBackwardBackward0(self.window, self.count_include_pad, self.divisor_override), grad)


class AvgPool2DBackwardBackward0(Averaging):
    """Shares each window's gradient out among its elements."""

    def rule(self, upstream: Metadata) -> Metadata:
        return upstream.new((*upstream.shape[:-2], *self.window.size))

    def forward(self, xp: Namespace, upstream: Array) -> Array:
        shares = (upstream / self.divisors(xp)).astype(upstream.dtype, copy=False)
        shape = (*shares.shape[:-2], math.prod(self.window.kernel), *self.window.positions)
        return self.window.scatter(xp, xp.broadcast_to(shares[..., None, :, :], shape))

    def grad_upstream(self, grad: Tensor) -> Tensor:
        return apply(AvgPool2DBackward0(self.window, self.count_include_pad, self.divisor_override), grad)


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
    window = over_image(input, kernel_size, _stride(stride, kernel_size), padding, 1, ceil_mode)
    if divisor_override == 0:
        raise RuntimeError("divisor must be not zero")
    divisor = None if divisor_override is None else shapes.whole(divisor_override, "divisor_override")
    return apply(AvgPool2DBackward0(window, bool(count_include_pad), divisor), input)


def _spans(size: int, count: int) -> list[range]:
    """`count` windows, as even as can be, that cover an axis."""
    return [range(each * size // count, math.ceil((each + 1) * size / count)) for each in range(count)]


def _wanted_size(size: Shape, output_size: int | Sequence[int | None]) -> Shape:
    """The result's height and width. None keeps the input's."""
    given = (
        (output_size, output_size) if type(output_size) is int or not isinstance(output_size, Sequence) else output_size
    )
    if len(given) != 2 or (given[0] is not None and given[0] < 1) or (given[1] is not None and given[1] < 1):
        raise RuntimeError(f"output_size must be one positive size, or a height and a width, not {output_size}")
    return tuple(
        [old if new is None else shapes.whole(new, "output_size") for old, new in zip(size, given, strict=True)]
    )


def _tiling(size: Shape, wanted: Shape) -> Window | None:
    """If windows of one size tile the image, it is ordinary pooling."""
    (height, width), (rows, columns) = size, wanted
    if not (height and width) or height % rows or width % columns:
        return None
    kernel = height // rows, width // columns
    return fitting(size, kernel, kernel, (0, 0), (1, 1))


class AveragingMatrix(Op):
    """Averaging along one axis is a matrix, with a row for each window."""

    metadata: Metadata

    def choose_backend(self) -> Backend:
        return self.metadata.backend

    def rule(self) -> Metadata:
        return self.metadata

    def forward(self, xp: Namespace) -> Array:
        count, size = self.metadata.shape
        matrix = np.zeros((count, size), self.metadata.numpy_dtype)
        for row, span in enumerate(_spans(size, count)):
            matrix[row, span.start : span.stop] = 1 / max(len(span), 1)
        return self.backend.from_host(matrix, "detour")


@public
def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """Average over whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_avg_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[2.5000, 4.5000]]])
    """
    wanted = _wanted_size(size := image_size(input), output_size)
    if wanted == (1, 1):
        return input.mean((-1, -2), keepdim=True)
    if input._metadata.dtype.is_floating_point and (window := _tiling(size, wanted)):
        return apply(AvgPool2DBackward0(window, True, None), input)
    image, dtype = input._metadata, dtypes.floating(input.dtype)
    down, across = (apply(AveragingMatrix(image.new((wanted[axis], image.shape[axis]), dtype))) for axis in (-2, -1))
    return down @ input @ across.t()


@public
def adaptive_max_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The largest element of whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_max_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[5., 7.]]])
    """
    height, width = wanted = _wanted_size(size := image_size(input), output_size)
    if window := _tiling(size, wanted):
        return cast(Tensor, _max_pool(input, window))
    for dim, count in (-1, width), (-2, height):
        windows = [input.narrow(dim, span.start, len(span)) for span in _spans(input.size(dim), count)]
        input = stack([each.max(dim).values for each in windows], dim)
    return input


# Pooling a sequence is pooling an image with one row.


def _as_one_row(input: Tensor) -> Tensor:
    if checks.tensor(input)._metadata.ndim not in (2, 3):
        raise RuntimeError(f"Expected 2D or 3D (batch mode) tensor for input, but got {list(input.shape)}")
    return apply(UnsqueezeBackward0(-2), input)


def _as_sequence(row: Tensor) -> Tensor:
    return apply(SqueezeBackward1((-2,)), row)


def _along_row(given: Ints, across: int = 1) -> Shape:
    return (across, given) if type(given) is int else (across, *per_axis(given, 1, "each size"))


def _over_row(
    row: Tensor, kernel_size: Ints, stride: Ints | None, padding: Ints, dilation: Ints, ceil_mode: bool
) -> Window:
    kernel, steps = _along_row(kernel_size), _along_row(_stride(stride, kernel_size))
    return fitting(
        row._metadata.shape[-2:], kernel, steps, _along_row(padding, 0), _along_row(dilation), bool(ceil_mode)
    )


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
    row = _as_one_row(input)
    result = _max_pool(row, _over_row(row, kernel_size, stride, padding, dilation, ceil_mode), return_indices)
    return tuple(map(_as_sequence, result)) if return_indices else _as_sequence(result)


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
    row = _as_one_row(input)
    window = _over_row(row, kernel_size, stride, padding, 1, ceil_mode)
    return _as_sequence(apply(AvgPool2DBackward0(window, bool(count_include_pad), None), row))


@public
def adaptive_avg_pool1d(input: Tensor, output_size: Ints) -> Tensor:
    """Average the last axis down to `output_size`. A new tensor.

    >>> F.adaptive_avg_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 1)
    tensor([[1.5000]])
    """
    return _as_sequence(adaptive_avg_pool2d(_as_one_row(input), _along_row(output_size)))
