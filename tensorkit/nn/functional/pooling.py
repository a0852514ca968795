"""Shrinking images and sequences, by keeping the largest or the mean of each window."""

from __future__ import annotations

import math
from typing import Any

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.grad_mode import state
from ...core.graph import requires_grad
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Ints, Namespace, Shape
from ...ops import checks
from ...ops.tables import table
from ...ops.views.reshaping import SqueezeBackward1, UnsqueezeBackward0
from .windows import Window, fitting, image_size, in_format_of, named, over_image, per_axis

__all__ = ["avg_pool1d", "avg_pool2d", "avg_pool3d", "max_pool1d", "max_pool2d", "max_pool3d"]


def _stride(stride: Ints | None, kernel_size: Ints) -> Ints:
    """Left out, it is the size of the window."""
    return kernel_size if stride is None or stride in ((), []) else stride


class Pooling(Op):
    window: Window
    is_predictable = True

    def rule(self, input: Metadata) -> Metadata:
        window, count = self.window, len(self.window.size)
        if any(2 * border > length for border, length in zip(window.padding, window.kernel, strict=True)):
            raise RuntimeError(
                f"pad should be at most half of effective kernel size, but got pad={list(window.padding)} "
                f"and kernel_size={list(window.kernel)}"
            )
        if 0 in input.shape[-count - 1 :]:
            raise RuntimeError(f"Expected a tensor in which only the batch may be empty, but got {list(input.shape)}")
        if input.dtype is dtypes.bool_:
            raise dtype_errors.not_implemented(f"max_pool{count}d", input.dtype)
        self.taps = -count - 1  # their axis, in what `Window.gather` gives
        return in_format_of(input, input.new((*input.shape[:-count], *window.positions)), count)


class MaxPool(Pooling):
    """For floats, when neither the caller nor autograd has a use for the indices."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.maximum.reduce(self.window.gather(self.backend, input, -math.inf), self.taps)


class MaxPoolIndices(Pooling):
    """Where each window's largest element is, counting through the image row by row. Of equals, it is the first."""

    def rule(self, input: Metadata) -> Metadata:
        values = super().rule(input)
        return values.new(dtype=dtypes.int64, strides=values.strides)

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
        is_largest = (taps == xp.maximum.reduce(taps, self.taps, keepdims=True)) | xp.isnan(taps)
        highest = xp.maximum.reduce(is_largest * self.countdown, self.taps).astype("int64")
        return xp.constant(math.prod(self.window.size) - 1, highest.dtype) - highest


class AtIndices(Op):
    count: int  # of the axes that an index counts through
    is_predictable = True

    @property
    def images(self) -> Metadata:
        """What the indices point into."""
        return self.result

    @table
    def starts(self, xp: Namespace) -> Array:
        """Adding these turns indices within each image into indices within the whole batch."""
        batch, size = self.images.shape[: -self.count], self.images.shape[-self.count :]
        return (xp.arange(math.prod(batch)) * math.prod(size)).reshape(*batch, *[1] * self.count)


class TakeAtIndices(AtIndices):
    """Only the largest element of each window gets its gradient."""

    keeps_format: bool = True  # whether that gradient is channels-last if the input is

    @property
    def images(self) -> Metadata:
        return self.inputs[0]

    def rule(self, input: Metadata, indices: Metadata) -> Metadata:
        return indices.new(dtype=input.dtype, strides=indices.strides)

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        return input.take(indices + self.starts)

    def grad_input(self, grad: Tensor, input: Tensor, indices: Tensor) -> Tensor:
        images = in_format_of(self.images, self.images, self.count) if self.keeps_format else self.images.new()
        return apply(AddAtIndices(self.count, images.shape, images.strides), grad, indices)


class AddAtIndices(AtIndices):
    shape: Shape
    strides: Shape
    node_name = "MaxPool2DWithIndicesBackwardBackward0"

    def rule(self, upstream: Metadata, indices: Metadata) -> Metadata:
        return upstream.new(self.shape, strides=self.strides)

    def forward(self, xp: Namespace, upstream: Array, indices: Array) -> Array:
        result = xp.zeros(self.shape, upstream.dtype)
        xp.add.at(result.ravel(), (indices + self.starts).ravel(), upstream.ravel())
        return result

    def grad_upstream(self, grad: Tensor, indices: Tensor) -> Tensor:
        return apply(TakeAtIndices(self.count), grad, indices)


def _needs_indices(input: Tensor, return_indices: bool) -> bool:
    return return_indices or (state.grad_enabled and requires_grad(input))


def _max_pool(input: Tensor, window: Window, return_indices: bool) -> Any:
    if not _needs_indices(input, return_indices) and input._metadata.dtype.is_floating_point:
        return apply(MaxPool(window), input)
    indices, count = apply(MaxPoolIndices(window), input), len(window.size)
    result = apply(named(TakeAtIndices, f"MaxPool{count}DWithIndicesBackward0")(count), input, indices)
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
    window = over_image(image_size(input), kernel_size, _stride(stride, kernel_size), padding, dilation, ceil_mode)
    return _max_pool(input, window, return_indices)


@public
def max_pool3d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """`max_pool2d` for volumes. A new tensor.

    >>> F.max_pool3d(arange(8.0).view(1, 2, 2, 2), 2)
    tensor([[[[7.]]]])
    """
    window = over_image(image_size(input, 3), kernel_size, _stride(stride, kernel_size), padding, dilation, ceil_mode)
    return _max_pool(input, window, return_indices)


class Averaging(Pooling):
    count_include_pad: bool
    divisor_override: int | None

    def divisors(self, xp: Namespace) -> Array | int:
        """How many elements each position of the window covers. At the edges it can be fewer than elsewhere."""
        window = self.window
        if self.divisor_override or window.padded_size == window.size:
            return self.divisor_override or math.prod(window.kernel)
        covered = xp.ones((), "int64")
        for axis, size in enumerate(window.size):
            margin = window.padding[axis] if self.count_include_pad else 0
            starts = xp.arange(window.positions[axis]) * window.stride[axis] - window.padding[axis]
            ends = starts + window.kernel[axis]
            covered = covered[..., None] * (xp.minimum(ends, size + margin) - xp.maximum(starts, -margin))
        return covered


class AvgPool(Averaging):
    def rule(self, input: Metadata) -> Metadata:
        if not input.dtype.is_floating_point and input.dtype is not dtypes.int64:
            raise dtype_errors.not_implemented(f"avg_pool{len(self.window.size)}d", input.dtype)
        return self.laid_out(super().rule(input))

    def laid_out(self, images: Metadata) -> Metadata:
        """The averages of volumes are always row-major."""
        return in_format_of(self.inputs[0], images, 2) if len(self.window.size) == 2 else images.new()

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.add.reduce(self.window.gather(self.backend, input), self.taps) / self.divisors(xp)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        strides = self.laid_out(self.inputs[0]).strides
        return apply(AvgPoolGradient(self.window, self.count_include_pad, self.divisor_override, strides), grad)


class AvgPoolGradient(Averaging):
    """Shares each window's gradient out among its elements."""

    strides: Shape
    node_name = "AvgPool2DBackwardBackward0"

    def rule(self, upstream: Metadata) -> Metadata:
        self.front = upstream.shape[: -len(self.window.size)]
        return upstream.new((*self.front, *self.window.size), strides=self.strides)

    def forward(self, xp: Namespace, upstream: Array) -> Array:
        shares = (upstream / self.divisors(xp)).astype(upstream.dtype, copy=False)
        shape = (*self.front, math.prod(self.window.kernel), *self.window.positions)
        return self.window.scatter(xp, xp.broadcast_to(shares.reshape(*self.front, 1, *self.window.positions), shape))

    def grad_upstream(self, grad: Tensor) -> Tensor:
        return apply(AvgPool(self.window, self.count_include_pad, self.divisor_override), grad)


def _avg_pool(input: Tensor, window: Window, count_include_pad: bool, divisor_override: int | None = None) -> Tensor:
    if divisor_override == 0:
        raise RuntimeError("divisor must be not zero")
    divisor = None if divisor_override is None else shapes.whole(divisor_override, "divisor_override")
    op = named(AvgPool, f"AvgPool{len(window.size)}DBackward0")
    return apply(op(window, bool(count_include_pad), divisor), input)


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
    window = over_image(image_size(input), kernel_size, _stride(stride, kernel_size), padding, 1, ceil_mode)
    return _avg_pool(input, window, count_include_pad, divisor_override)


@public
def avg_pool3d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """`avg_pool2d` for volumes. A new tensor.

    >>> F.avg_pool3d(arange(8.0).view(1, 2, 2, 2), 2)
    tensor([[[[3.5000]]]])
    """
    window = over_image(image_size(input, 3), kernel_size, _stride(stride, kernel_size), padding, 1, ceil_mode)
    return _avg_pool(input, window, count_include_pad, divisor_override)


# Pooling a sequence is pooling an image with one row.


def as_one_row(input: Tensor) -> Tensor:
    if checks.tensor(input)._metadata.ndim not in (2, 3):
        raise RuntimeError(f"Expected 2D or 3D (batch mode) tensor for input, but got {list(input.shape)}")
    return apply(UnsqueezeBackward0(-2), input)


def as_sequence(row: Tensor) -> Tensor:
    return apply(SqueezeBackward1((-2,)), row)


def along_row(given: Ints, across: int = 1) -> Shape:
    return (across, given) if type(given) is int else (across, *per_axis(given, 1, "each size"))


def _over_row(
    row: Tensor, kernel_size: Ints, stride: Ints | None, padding: Ints, dilation: Ints, ceil_mode: bool
) -> Window:
    kernel, steps = along_row(kernel_size), along_row(_stride(stride, kernel_size))
    return fitting(row._metadata.shape[-2:], kernel, steps, along_row(padding, 0), along_row(dilation), bool(ceil_mode))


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
    if not _needs_indices(checks.tensor(input), return_indices):  # Only then is PyTorch's result always row-major.
        input = input.contiguous()
    row = as_one_row(input)
    result = _max_pool(row, _over_row(row, kernel_size, stride, padding, dilation, ceil_mode), return_indices)
    return tuple(map(as_sequence, result)) if return_indices else as_sequence(result)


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
    row = as_one_row(input)
    window = _over_row(row, kernel_size, stride, padding, 1, ceil_mode)
    return as_sequence(_avg_pool(row, window, count_include_pad))
