"""Convolution run backwards, which makes images larger."""

from __future__ import annotations

import operator

from ... import shapes
from ...boundary import public
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace, Shape
from ...ops import checks
from .convolution import Convolving, check_same_type, keeps_channels_last
from .padding import pad
from .windows import per_axis, sliding

__all__ = ["conv_transpose1d", "conv_transpose2d", "conv_transpose3d"]


class TransposedConvolution(Convolving):
    """The same arithmetic as the gradient of a convolution's input, and a bias."""

    node_name = "ConvolutionBackward0"

    def rule(self, input: Metadata, weight: Metadata, bias: Metadata) -> Metadata:
        return self.laid_out(input.shape[0], *bias.shape, *self.window.size)

    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array) -> Array:
        result = self.transposed(xp, input, weight)
        result += bias.reshape(-1, *[1] * len(self.window.size))
        return result

    def grad_input(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.convolved(grad, weight)

    def grad_weight(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.weight_gradient(grad, input)

    def grad_bias(self, grad: Tensor) -> Tensor:
        return grad.sum((0, *range(2, grad.ndim)))


def smallest_result(size: Shape, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape) -> Shape:
    """The smallest size that a convolution with these settings would shrink to `size`."""
    axes = zip(size, kernel, stride, padding, dilation, strict=True)
    return tuple((count - 1) * step + (length - 1) * gap + 1 - 2 * border for count, length, step, border, gap in axes)


def _check(count: int, input: Tensor, weight: Tensor, groups: int) -> None:
    if input.ndim != count + 2:
        raise RuntimeError(
            f"Expected {count + 1}D (unbatched) or {count + 2}D (batched) input to conv_transpose{count}d, "
            f"but got input of size: {list(input.shape)}"
        )
    if weight.ndim != count + 2 or groups <= 0 or len(weight) % groups:
        raise RuntimeError(
            f"Given groups={groups}, expected a {count + 2}D weight whose first size it divides, "
            f"not {list(weight.shape)}"
        )
    if input.shape[1] != len(weight):
        raise RuntimeError(
            f"Given transposed=1, weight of size {list(weight.shape)}, expected input{list(input.shape)} to have "
            f"{len(weight)} channels, but got {input.shape[1]} channels instead"
        )


def _convolve(
    count: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Ints,
    output_padding: Ints,
    groups: int,
    dilation: Ints,
) -> Tensor:
    if checks.tensor(input).ndim == count + 1:
        batch = input.unsqueeze(0)
        return _convolve(count, batch, weight, bias, stride, padding, output_padding, groups, dilation).squeeze(0)
    _check(count, input, checks.tensor(weight), groups := shapes.whole(groups, "groups"))
    channels = weight.shape[1] * groups
    bias = weight.new_zeros(channels) if bias is None else bias
    check_same_type(input._metadata, weight=weight._metadata, bias=bias._metadata)
    if bias.shape != (channels,):
        raise RuntimeError(f"expected bias to have {channels} elements, but got size {list(bias.shape)}")
    given, kernel = input._metadata.shape[2:], weight._metadata.shape[2:]
    steps, border = per_axis(stride, count, "stride"), per_axis(padding, count, "padding")
    gaps, extra = per_axis(dilation, count, "dilation"), per_axis(output_padding, count, "output_padding")
    size = tuple(map(operator.add, smallest_result(given, kernel, steps, border, gaps), extra))
    window = sliding(size, kernel, steps, border, gaps)
    if not all(0 <= more < max(step, gap) for more, step, gap in zip(extra, steps, gaps, strict=True)):
        raise RuntimeError(
            "output padding must be smaller than either stride or dilation, and not negative, "
            f"but they are {list(extra)}, {list(steps)} and {list(gaps)}"
        )
    if min(size) < 1:
        raise RuntimeError(f"Output size is too small: padding {list(border)} leaves {list(size)}")
    op = TransposedConvolution(window, groups, keeps_channels_last(input._metadata, weight._metadata))
    if window.positions != given:  # The output padding has room for more stamps, which must add nothing.
        input = pad(input, [n for axis in reversed(range(count)) for n in (0, window.positions[axis] - given[axis])])
    return apply(op, input, weight, bias)


@public
def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
) -> Tensor:
    """Each element stamps filters of shape (in, out, width) onto the result, `stride` apart. A new tensor.

    >>> F.conv_transpose1d(tensor([[[1.0, 2.0]]]), ones(1, 1, 2), stride=2)
    tensor([[[1., 1., 2., 2.]]])
    """
    return _convolve(1, input, weight, bias, stride, padding, output_padding, groups, dilation)


@public
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
) -> Tensor:
    """Each pixel stamps filters of shape (in, out, height, width) onto the result, `stride` apart. A new tensor.

    >>> F.conv_transpose2d(tensor([[[[1.0, 2.0]]]]), ones(1, 1, 1, 2), stride=2)
    tensor([[[[1., 1., 2., 2.]]]])
    """
    return _convolve(2, input, weight, bias, stride, padding, output_padding, groups, dilation)


@public
def conv_transpose3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
) -> Tensor:
    """`conv_transpose2d` for a (batch, in, depth, height, width) input. A new tensor.

    >>> F.conv_transpose3d(ones(1, 1, 3, 3, 3), ones(1, 1, 2, 2, 2), stride=2).shape
    torch.Size([1, 1, 6, 6, 6])
    """
    return _convolve(3, input, weight, bias, stride, padding, output_padding, groups, dilation)
