"""Shrinking images, by keeping the largest or the mean of each window."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..autograd.node import Node
from ..boundary import public
from ..hints import Array, Ints, Namespace
from . import checks
from .apply import apply, compute
from .joining import stack
from .windows import Window, batched_shape, per_axis

if TYPE_CHECKING:
    from .._tensor import Tensor


def _window(
    input: Tensor, kernel_size: Ints, stride: Ints | None, padding: Ints, dilation: Ints, ceil_mode: bool
) -> Window:
    arguments = {
        "kernel_size": kernel_size,
        "stride": kernel_size if stride in (None, (), []) else stride,
        "padding": padding,
        "dilation": dilation,
    }
    kernel, step, border, gaps = (per_axis(each or 0, 2, name) for name, each in arguments.items())
    window = Window(batched_shape(input)[2:], kernel, step, border, gaps, ceil_mode)
    if any(2 * each > reach for each, reach in zip(border, window.reach, strict=True)):
        raise RuntimeError(f"pad should be at most half of effective kernel size, but got pad={list(border)}")
    if min(window.positions) < 1:
        raise RuntimeError(
            f"Output size is too small: a window of {list(window.reach)} does not fit into {list(window.size)}."
        )
    window.check_room(input)
    return window


class MaxPool2DWithIndicesBackward0(Node):
    """Only the winner of each window gets its gradient."""

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        flat_input, flat_indices = (
            each.reshape(*each.shape[:-2], math.prod(each.shape[-2:])) for each in (input, indices)
        )
        return xp.take_along_axis(flat_input, flat_indices, -1).reshape(indices.shape)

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
        places = window.gather(xp, xp.arange(math.prod(window.size)).reshape(1, 1, *window.size), -1)
        values = window.gather(
            xp, array.reshape(batched_shape(input)).astype(xp.result_type(array, 1.0), copy=False), -math.inf
        )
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
        totals = self.window.gather(xp, input.reshape((1, *input.shape)[-4:])).sum(2)
        return (totals / self.divisors).astype(input.dtype).reshape(*input.shape[:-2], *self.window.positions)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return apply(AvgPool2DBackwardBackward0(self.window, self.divisors), grad)


class AvgPool2DBackwardBackward0(Averaging):
    """Shares each window's gradient out among its elements."""

    def forward(self, xp: Namespace, upstream: Array) -> Array:
        shares = (upstream / self.divisors).astype(upstream.dtype).reshape((1, *upstream.shape)[-4:])[:, :, None]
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
    window, xp = _window(input, kernel_size, stride, padding, 1, ceil_mode), input._backend.xp
    if divisor_override == 0:
        raise RuntimeError("divisor must be not zero")
    counts = []
    for count, step, length, size, border in zip(
        window.positions, window.stride, window.kernel, window.size, window.padding, strict=True
    ):
        starts, margin = xp.arange(count) * step - border, border if count_include_pad else 0
        counts.append(xp.minimum(starts + length, size + margin) - xp.maximum(starts, -margin))
    return apply(AvgPool2DBackward0(window, divisor_override or counts[0][:, None] * counts[1]), input)


def _spans(size: int, count: int | None) -> list[range]:
    """`count` windows, as even as can be, that cover an axis. With None, each element is a window."""
    count = size if count is None else count
    return [range(each * size // count, -(-(each + 1) * size // count)) for each in range(count)]


@public
def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """Average over whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_avg_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[2.5000, 4.5000]]])
    """
    wanted = output_size if isinstance(output_size, Sequence) else (output_size, output_size)
    sizes = batched_shape(input)[2:]
    if tuple(wanted) == (1, 1):
        return input.mean((-1, -2), keepdim=True)
    # Along each axis the averaging is a matrix, with a row for each window.
    matrices = []
    for size, count in zip(sizes, wanted, strict=True):
        rows = input.new_tensor([[each in span for each in range(size)] for span in _spans(size, count)])
        matrices.append(rows / rows.sum(1, keepdim=True))
    return matrices[0] @ input @ matrices[1].t()


@public
def adaptive_max_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The largest element of whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_max_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[5., 7.]]])
    """
    wanted = output_size if isinstance(output_size, Sequence) else (output_size, output_size)
    for dim, size, count in zip((-1, -2), reversed(batched_shape(input)[2:]), reversed(wanted), strict=True):
        windows = [input.narrow(dim, span.start, len(span)) for span in _spans(size, count)]
        input = stack([each.max(dim).values for each in windows], dim)
    return input


# Pooling a sequence is pooling an image with one row.


def _as_one_row(input: Tensor) -> Tensor:
    if checks.tensor(input).ndim not in (2, 3):
        raise RuntimeError(f"Expected 2D or 3D (batch mode) tensor for input, but got {list(input.shape)}")
    return input.unsqueeze(-2)


def _along_row(given: Ints, across: int = 1) -> tuple[int, ...]:
    return (across, *per_axis(given, 1, "each size"))


@public
def max_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
) -> Tensor:
    """The largest element of each window along the last axis. A new tensor.

    >>> F.max_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 2)
    tensor([[3., 2.]])
    """
    window = _along_row(kernel_size), _along_row(stride or kernel_size), _along_row(padding, 0), _along_row(dilation)
    return checks.tensor(max_pool2d(_as_one_row(input), *window, ceil_mode)).squeeze(-2)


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
    window = _along_row(kernel_size), _along_row(stride or kernel_size), _along_row(padding, 0)
    return avg_pool2d(_as_one_row(input), *window, ceil_mode, count_include_pad).squeeze(-2)


@public
def adaptive_avg_pool1d(input: Tensor, output_size: Ints) -> Tensor:
    """Average the last axis down to `output_size`. A new tensor.

    >>> F.adaptive_avg_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 1)
    tensor([[1.5000]])
    """
    return adaptive_avg_pool2d(_as_one_row(input), _along_row(output_size)).squeeze(-2)
