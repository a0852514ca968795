"""Moving pixels about: cutting images into patches or pooled values, and putting those back in their places."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Ints, Namespace, Shape
from ...memory_order import suggested_for
from ...ops import checks
from .pooling import AtIndices, TakeAtIndices
from .windows import Window, image_size, in_format_of, named, over_image, per_axis

__all__ = ["fold", "max_unpool1d", "max_unpool2d", "max_unpool3d", "pixel_shuffle", "pixel_unshuffle", "unfold"]


def _check_not_integers(name: str, input: Metadata) -> None:
    if not input.dtype.is_floating_point and input.dtype is not dtypes.bool_:
        raise dtype_errors.not_implemented(name, input.dtype)


class Im2ColBackward0(Op):
    window: Window

    def rule(self, input: Metadata) -> Metadata:
        _check_not_integers("im2col", input)
        *batch, channels = input.shape[:-2]
        return input.new((*batch, channels * math.prod(self.window.kernel), math.prod(self.window.positions)))

    def forward(self, xp: Namespace, input: Array) -> Array:
        return self.window.gather(self.backend, input).reshape(self.result.shape)

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(Col2ImBackward0(self.window), grad)


class Col2ImBackward0(Op):
    """Puts the patches back. Where they overlap, their values add up."""

    window: Window

    def rule(self, input: Metadata) -> Metadata:
        if input.ndim not in (2, 3):
            raise RuntimeError(f"Expected 2D or 3D (batch mode) tensor for input, but got {list(input.shape)}")
        _check_not_integers("col2im", input)
        (*batch, rows, columns), window = input.shape, self.window
        if rows % math.prod(window.kernel):
            raise RuntimeError(
                "Expected size of input's dimension 1 to be divisible by the product of kernel_size\n"
                f"A column has {rows} elements, which is no whole number of channels of {list(window.kernel)}."
            )
        if columns != math.prod(window.positions):
            raise RuntimeError(
                "expected size of input's dimension 2 to match the calculated number of sliding blocks\n"
                f"In output_size={window.size} the window has {list(window.positions)} positions, "
                f"and there are {columns} columns."
            )
        return input.new((*batch, rows // math.prod(window.kernel), *window.size))

    def forward(self, xp: Namespace, input: Array) -> Array:
        taps = input.reshape(*self.result.shape[:-2], math.prod(self.window.kernel), *self.window.positions)
        return self.window.scatter(xp, taps)

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(Im2ColBackward0(self.window), grad)


@public
def unfold(input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> Tensor:
    """A column for each position of a sliding window, with all that it sees. A copy.

    >>> F.unfold(arange(3.0).view(1, 1, 3), (1, 2))
    tensor([[0., 1.],
            [1., 2.]])
    """
    return apply(Im2ColBackward0(over_image(image_size(input), kernel_size, stride, padding, dilation)), input)


@public
def fold(
    input: Tensor, output_size: Ints, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
) -> Tensor:
    """Put each of `unfold`'s columns back where its window was. Where windows overlap, they add up. A new tensor.

    >>> F.fold(ones(2, 2), (1, 3), (1, 2))
    tensor([[[1., 2., 1.]]])
    """
    window = over_image(per_axis(output_size, 2, "output_size"), kernel_size, stride, padding, dilation)
    return apply(Col2ImBackward0(window), checks.tensor(input))


# Trading channels for pixels


class Shuffling(Op):
    factor: int

    def reshaped(self, input: Metadata, *image: int) -> Metadata:
        shape = (*input.shape[:-3], *image)
        return input.new(shape, strides=suggested_for(input, shape) if input.ndim == 4 else None)

    def check(self, name: str, input: Metadata) -> None:
        if input.ndim < 3:
            raise RuntimeError(f"{name} expects input to have at least 3 dimensions, but got {list(input.shape)}")
        if self.factor <= 0:
            raise RuntimeError(f"{name} expects a positive factor, but got {self.factor}")


class PixelShuffleBackward0(Shuffling):
    def rule(self, input: Metadata) -> Metadata:
        self.check("pixel_shuffle", input)
        (channels, height, width), factor = input.shape[-3:], self.factor
        if channels % factor**2:
            raise RuntimeError(
                "pixel_shuffle expects its input's 'channel' dimension to be divisible by the square of "
                f"upscale_factor\nThere are {channels} channels, and each block takes {factor**2}."
            )
        return self.reshaped(input, channels // factor**2, height * factor, width * factor)

    def forward(self, xp: Namespace, input: Array) -> Array:
        blocks = input.reshape(math.prod(self.result.shape[:-2]), self.factor, self.factor, *input.shape[-2:])
        return blocks.transpose(0, 3, 1, 4, 2).reshape(self.result.shape)

    def grad_input(self, grad: Tensor) -> Tensor:
        return pixel_unshuffle(grad, self.factor)


class PixelUnshuffleBackward0(Shuffling):
    def rule(self, input: Metadata) -> Metadata:
        self.check("pixel_unshuffle", input)
        (channels, height, width), factor = input.shape[-3:], self.factor
        for name, size in ("height", height), ("width", width):
            if size % factor:
                raise RuntimeError(
                    f"pixel_unshuffle expects {name} to be divisible by downscale_factor, but got {size} and {factor}"
                )
        return self.reshaped(input, channels * factor**2, height // factor, width // factor)

    def forward(self, xp: Namespace, input: Array) -> Array:
        height, width = self.result.shape[-2:]
        blocks = input.reshape(math.prod(input.shape[:-2]), height, self.factor, width, self.factor)
        return blocks.transpose(0, 2, 4, 1, 3).reshape(self.result.shape)

    def grad_input(self, grad: Tensor) -> Tensor:
        return pixel_shuffle(grad, self.factor)


@public
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Turn each pixel into a square block, by laying out `upscale_factor ** 2` of its channels. A copy.

    >>> F.pixel_shuffle(arange(4).view(4, 1, 1), 2)
    tensor([[[0, 1],
             [2, 3]]])
    """
    return apply(PixelShuffleBackward0(shapes.whole(upscale_factor, "upscale_factor")), checks.tensor(input))


@public
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """Turn each square block into one pixel with more channels, which undoes `pixel_shuffle`. A copy.

    >>> F.pixel_unshuffle(ones(3, 4, 6), 2).shape
    torch.Size([12, 2, 3])
    """
    return apply(PixelUnshuffleBackward0(shapes.whole(downscale_factor, "downscale_factor")), checks.tensor(input))


# Undoing max pooling


class PutAtIndices(AtIndices):
    size: Shape

    def rule(self, input: Metadata, indices: Metadata) -> Metadata:
        if indices.dtype is not dtypes.int64:
            raise RuntimeError(f"elements in indices should be type int64 but got: {indices.dtype._old_name}")
        if indices.shape != input.shape:
            raise RuntimeError(
                f"Expected shape of indices to be same as that of the input, {input.size}, but got {indices.size}"
            )
        if not input.dtype.is_floating_point:
            raise dtype_errors.not_implemented("max_unpool", input.dtype)
        images = input.new((*input.shape[: -self.count], *self.size))
        return in_format_of(input, images, 2) if self.count == 2 else images

    def forward(self, xp: Namespace, input: Array, indices: Array) -> Array:
        try:
            checks.bounds(xp, indices, math.prod(self.size), self.result.ndim - self.count, IndexError, False)
        except IndexError as error:
            raise RuntimeError(f"Found an invalid max index for an output_size of {self.size}: {error}") from None
        result = xp.zeros(self.result.shape, input.dtype)
        result.ravel()[(indices + self.starts).ravel()] = input.ravel()
        return result

    def grad_input(self, grad: Tensor, indices: Tensor) -> Tensor:
        return apply(TakeAtIndices(self.count), grad, indices.contiguous())


def _unpooled_size(
    pooled: Shape, kernel_size: Ints, stride: Ints | None, padding: Ints, output_size: Sequence[int] | None
) -> Shape:
    """Pooling rounds its size down, so several sizes pool to the same one. By default it is the smallest of those."""
    count = len(pooled)
    kernel, border = per_axis(kernel_size, count, "kernel_size"), per_axis(padding, count, "padding")
    steps = kernel if stride is None else per_axis(stride, count, "stride")
    usual = tuple((pooled[axis] - 1) * steps[axis] + kernel[axis] - 2 * border[axis] for axis in range(count))
    if output_size is None:
        return shapes.check_sizes(usual)
    if len(size := shapes.sequence(output_size, "output_size")) not in (count, count + 2):
        raise ValueError(f"output_size should be a sequence containing {count} or {count + 2} elements, not {size}")
    if any(abs(given - near) >= step for given, near, step in zip(size[-count:], usual, steps, strict=True)):
        raise ValueError(f"invalid output_size {size}: it must be less than a stride, {steps}, away from {usual}")
    return shapes.check_sizes(size[-count:])


def _unpool(input: Tensor, indices: Tensor, size: Shape) -> Tensor:
    op = named(PutAtIndices, f"MaxUnpool{len(size)}DBackward0")(len(size), size)
    return apply(op, input, checks.tensor(indices))


@public
def max_unpool1d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the values from `max_pool1d` back at their `indices`, among zeros. A new tensor.

    >>> F.max_unpool1d(tensor([[3.0, 2.0]]), tensor([[1, 2]]), 2)
    tensor([[0., 3., 2., 0.]])
    """
    size = _unpooled_size(image_size(input, 1), kernel_size, stride, padding, output_size)
    return _unpool(input.unsqueeze(-1), indices.unsqueeze(-1), (*size, 1)).squeeze(-1)


@public
def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the values from `max_pool2d` back at their `indices`, among zeros. A new tensor.

    >>> F.max_unpool2d(tensor([[[5.0]]]), tensor([[[1]]]), 2)
    tensor([[[0., 5.],
             [0., 0.]]])
    """
    size = _unpooled_size(image_size(input, 2), kernel_size, stride, padding, output_size)
    return _unpool(input, indices, size)


@public
def max_unpool3d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """Put the values from `max_pool3d` back at their `indices`, among zeros. A new tensor.

    >>> F.max_unpool3d(tensor([[[[5.0]]]]), tensor([[[[1]]]]), 2).flatten()
    tensor([0., 5., 0., 0., 0., 0., 0., 0.])
    """
    size = _unpooled_size(image_size(input, 3), kernel_size, stride, padding, output_size)
    return _unpool(input, indices, size)
