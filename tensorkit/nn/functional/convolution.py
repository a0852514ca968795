"""Convolution. Lay out what each window sees as a column, and it is one matrix product.

Input, weight and result are three corners of one product: given any two, a product of the same kind gives the gradient
of the third. So three operations are each other's derivatives.
"""

from __future__ import annotations

import functools
import math

from ... import shapes
from ...boundary import public
from ...core.basic_ops import Full
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices import CPU
from ...errors.lines import warn
from ...hints import Array, Ints, Namespace, Shape
from ...memory_order import channels_last, suggests_channels_last
from ...ops import checks
from .padding import pad
from .windows import Window, per_axis, sliding

__all__ = ["conv1d", "conv2d", "conv3d"]

_CACHE_BYTES = 2**20


class Convolving(Op):
    window: Window
    groups: int
    channels_last: bool  # for the result and both gradients alike

    def laid_out(self, *shape: int) -> Metadata:
        is_last = self.channels_last and 0 not in shape
        return self.inputs[0].new(shape, strides=channels_last(shape) if is_last else None)

    def chunks(self, batch: int, channels: int) -> list[slice]:
        """Columns are many times larger than their images. A CPU takes as many at a time as stay in its cache."""
        per_image = channels * math.prod(self.window.kernel + self.window.positions) * self.result.dtype.itemsize
        step = _CACHE_BYTES // (per_image or 1) if self.backend is CPU else batch
        return [slice(start, start + (step or 1)) for start in range(0, batch, step or 1)]

    def grouped(self, array: Array, axis: int) -> Array:
        """Split `axis` by group, keep the axes before it, and make a matrix of the rest."""
        rows = array.shape[axis] // self.groups
        return array.reshape(*array.shape[:axis], self.groups, rows, math.prod(array.shape[axis + 1 :]))

    def columns(self, input: Array) -> Array:
        """(batch, group, what one window sees, the window's position)."""
        taps = self.window.gather(self.backend, input)
        batch, channels, count = taps.shape[:3]
        return taps.reshape(batch, self.groups, channels // self.groups * count, math.prod(self.window.positions))

    def transposed(self, xp: Namespace, upstream: Array, weight: Array) -> Array:
        """Each element of `upstream`, times the filter, added to what its window saw."""
        result, filters = xp.empty(self.result.shape, upstream.dtype), self.grouped(weight, 0).swapaxes(-1, -2)
        for chunk in self.chunks(*result.shape[:2]):
            rows = self.grouped(upstream[chunk], 1)
            self.backend.check_room(rows.nbytes // max(filters.shape[-1], 1) * filters.shape[-2])  # for the columns
            columns = filters @ rows
            taps = columns.reshape(len(columns), result.shape[1], math.prod(self.window.kernel), *self.window.positions)
            result[chunk] = self.window.scatter(xp, taps)
        return result

    def convolved(self, input: Tensor, weight: Tensor) -> Tensor:
        op = ConvolutionBackward0(self.window, self.groups, self.channels_last)
        return apply(op, input, weight, _no_bias(weight))

    def input_gradient(self, upstream: Tensor, weight: Tensor) -> Tensor:
        return apply(InputGradient(self.window, self.groups, self.channels_last), upstream, weight)

    def weight_gradient(self, input: Tensor, upstream: Tensor) -> Tensor:
        return apply(WeightGradient(self.window, self.groups, self.channels_last), input, upstream)


def _no_bias(weight: Tensor) -> Tensor:
    return apply(Full(weight._metadata.new(weight._metadata.shape[:1])), 0)


class ConvolutionBackward0(Convolving):
    def rule(self, input: Metadata, weight: Metadata, bias: Metadata) -> Metadata:
        return self.laid_out(input.shape[0], weight.shape[0], *self.window.positions)

    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array) -> Array:
        result = xp.empty(self.result.shape, input.dtype)
        filters, biases, products = self.grouped(weight, 0), self.grouped(bias, 0), self.grouped(result, 1)
        for chunk in self.chunks(*input.shape[:2]):
            product = xp.matmul(filters, self.columns(input[chunk]), out=products[chunk])
            product += biases
        return result

    def grad_input(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.input_gradient(grad, weight)

    def grad_weight(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.weight_gradient(input, grad)

    def grad_bias(self, grad: Tensor) -> Tensor:
        return grad.sum((0, *range(2, grad.ndim)))


class InputGradient(Convolving):
    node_name = "ConvolutionBackwardBackward0"

    def rule(self, upstream: Metadata, weight: Metadata) -> Metadata:
        return self.laid_out(upstream.shape[0], weight.shape[1] * self.groups, *self.window.size)

    def forward(self, xp: Namespace, upstream: Array, weight: Array) -> Array:
        return self.transposed(xp, upstream, weight)

    def grad_upstream(self, grad: Tensor, weight: Tensor) -> Tensor:
        return self.convolved(grad, weight)

    def grad_weight(self, grad: Tensor, upstream: Tensor) -> Tensor:
        return self.weight_gradient(grad, upstream)


class WeightGradient(Convolving):
    node_name = "ConvolutionBackwardBackward0"

    def rule(self, input: Metadata, upstream: Metadata) -> Metadata:
        return self.laid_out(upstream.shape[1], input.shape[1] // self.groups, *self.window.kernel)

    def forward(self, xp: Namespace, input: Array, upstream: Array) -> Array:
        result = xp.zeros(self.result.shape, input.dtype)
        totals = self.grouped(result, 0).swapaxes(-1, -2)
        for chunk in self.chunks(*input.shape[:2]):
            totals += (self.columns(input[chunk]) @ self.grouped(upstream[chunk], 1).swapaxes(-1, -2)).sum(0)
        return result

    def grad_input(self, grad: Tensor, upstream: Tensor) -> Tensor:
        return self.input_gradient(upstream, grad)

    def grad_upstream(self, grad: Tensor, input: Tensor) -> Tensor:
        return self.convolved(input, grad)


# PyTorch's message about a bias, which is what people search for, names the dtypes as C++ does.
_C_NAMES = {
    "bool": "bool",
    "uint8": "unsigned char",
    "int8": "signed char",
    "int16": "short int",
    "int32": "int",
    "int64": "long int",
    "float16": "c10::Half",
    "bfloat16": "c10::BFloat16",
    "float32": "float",
    "float64": "double",
}


def check_same_type(input: Metadata, **others: Metadata) -> None:
    for name, other in others.items():
        if other.dtype is not input.dtype:
            phrase = f"expected scalar type {input.dtype._old_name} but found {other.dtype._old_name}"
            checks.same_dtype(phrase, input=input, **{name: other})


def _as_one_row(sequences: Metadata) -> Metadata:
    (*front, length), (*outer, step) = sequences.shape, sequences.strides
    return sequences.new((*front, 1, length), strides=(*outer, length * step, step))


@functools.lru_cache(maxsize=1024)
def keeps_channels_last(input: Metadata, weight: Metadata) -> bool:
    """Either of them is enough. But sequences are made contiguous first, and then count as images with one row."""
    if input.ndim == 3:
        input, weight = _as_one_row(input if input.is_contiguous else input.new()), _as_one_row(weight)
    return suggests_channels_last(input) or suggests_channels_last(weight)


def check_named_padding(padding: str, stride: Shape, error: type[Exception]) -> None:
    if padding not in ("valid", "same"):
        raise error(f"Invalid padding string {padding!r}\nUse 'valid' to add nothing, or 'same' to keep the size.")
    if padding == "same" and max(stride) != 1:
        raise error(
            "padding='same' is not supported for strided convolutions\n"
            "Only a stride of 1 can keep the size. Give the padding as a number."
        )


def _padded_to_keep_size(input: Tensor, kernel: Shape, dilation: Shape) -> tuple[Tensor, list[int]]:
    """The padding for each side. Where an odd amount is needed, the input gets the extra one at its far end."""
    totals = [(length - 1) * gap for length, gap in zip(kernel, dilation, strict=True)]
    if any(total % 2 for total in totals):
        warn("Using padding='same' with even kernel lengths and odd dilation pads a copy of the input.", once=True)
        input = pad(input, [amount for total in reversed(totals) for amount in (0, total % 2)])
    return input, [total // 2 for total in totals]


@functools.lru_cache(maxsize=1024)
def _check(count: int, input: Metadata, weight: Metadata, bias: Metadata | None, groups: int) -> None:
    if input.ndim != count + 2:
        raise RuntimeError(
            f"Expected {count + 1}D (unbatched) or {count + 2}D (batched) input to conv{count}d, "
            "but got input of size: "
            f"{list(input.shape)}\nA single channel still needs its axis: unsqueeze(1) adds it after the batch."
        )
    if weight.ndim != count + 2 or groups <= 0 or weight.shape[0] % groups:
        raise RuntimeError(
            f"Given groups={groups}, expected a {count + 2}D weight whose first size it divides, "
            f"not {list(weight.shape)}"
        )
    if input.shape[1] != weight.shape[1] * groups:
        raise RuntimeError(
            f"Given groups={groups}, weight of size {list(weight.shape)}, expected input{list(input.shape)} to have "
            f"{weight.shape[1] * groups} channels, but got {input.shape[1]} channels instead\n"
            "Channels come right after the batch. If yours come last, move them with permute()."
        )
    if bias is not None and bias.dtype is not input.dtype:
        given, own = _C_NAMES[input.dtype._name], _C_NAMES[bias.dtype._name]
        checks.same_dtype(f"Input type ({given}) and bias type ({own}) should be the same", input=input, bias=bias)
    check_same_type(input, weight=weight)
    if bias is not None and bias.shape != weight.shape[:1]:
        raise RuntimeError(
            f"expected bias to be 1-dimensional with {weight.shape[0]} elements, but got size {list(bias.shape)}"
        )


def _convolve(
    count: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Ints | str,
    dilation: Ints,
    groups: int,
) -> Tensor:
    if checks.tensor(input).ndim == count + 1:
        return _convolve(count, input.unsqueeze(0), weight, bias, stride, padding, dilation, groups).squeeze(0)
    groups = shapes.whole(groups, "groups")
    _check(count, input._metadata, checks.tensor(weight)._metadata, None if bias is None else bias._metadata, groups)
    stride, dilation = per_axis(stride, count, "stride"), per_axis(dilation, count, "dilation")
    kernel = weight._metadata.shape[2:]
    if isinstance(padding, str):
        check_named_padding(padding, stride, RuntimeError)
        input, padding = _padded_to_keep_size(input, kernel, dilation) if padding == "same" else (input, 0)
    window = sliding(input._metadata.shape[2:], kernel, stride, per_axis(padding, count, "padding"), dilation)
    if min(window.positions) < 1:
        raise RuntimeError(
            "Kernel size can't be greater than actual input size\n"
            f"The input is {list(window.size)} with padding {list(window.padding)}, "
            f"and the kernel reaches {list(window.reach)}."
        )
    op = ConvolutionBackward0(window, groups, keeps_channels_last(input._metadata, weight._metadata))
    return apply(op, input, weight, _no_bias(weight) if bias is None else bias)


@public
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Slide filters of shape (out, in, width) along a (batch, in, length) input. A new tensor.

    >>> F.conv1d(tensor([[[1.0, 4.0, 9.0]]]), tensor([[[-1.0, 1.0]]]))
    tensor([[[3., 5.]]])
    """
    return _convolve(1, input, weight, bias, stride, padding, dilation, groups)


@public
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Slide filters of shape (out, in, height, width) over a (batch, in, height, width) input. A new tensor.

    >>> F.conv2d(ones(1, 1, 3, 3), ones(1, 1, 2, 2))
    tensor([[[[4., 4.],
              [4., 4.]]]])
    """
    return _convolve(2, input, weight, bias, stride, padding, dilation, groups)


@public
def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """`conv2d` for a (batch, in, depth, height, width) input. A new tensor.

    >>> F.conv3d(ones(1, 1, 2, 2, 3), ones(1, 1, 2, 2, 2))
    tensor([[[[[8., 8.]]]]])
    """
    return _convolve(3, input, weight, bias, stride, padding, dilation, groups)
