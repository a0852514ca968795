"""Convolution run backwards, which makes images larger."""

from __future__ import annotations

from ... import shapes
from ...boundary import public
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace
from ...ops import checks
from .convolution import Convolving, check_same_type
from .windows import per_axis, sliding

__all__ = ["conv_transpose2d"]


class TransposedConvolution(Convolving):
    """The same arithmetic as the gradient of a convolution's input, and a bias."""

    node_name = "ConvolutionBackward0"

    def rule(self, input: Metadata, weight: Metadata, bias: Metadata) -> Metadata:
        return input.new((input.shape[0], *bias.shape, *self.window.size))

    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array) -> Array:
        result = self.transposed(xp, input, weight)
        result += bias.reshape(-1, 1, 1)
        return result

    def grad_input(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.convolved(grad, weight)

    def grad_weight(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.weight_gradient(grad, input)

    def grad_bias(self, grad: Tensor) -> Tensor:
        return grad.sum((0, 2, 3))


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
    if checks.tensor(input).ndim == 3:
        batch = input.unsqueeze(0)
        return conv_transpose2d(batch, weight, bias, stride, padding, output_padding, groups, dilation).squeeze(0)
    if input.ndim != 4 or weight.ndim != 4 or input.shape[1] != len(weight) or groups <= 0 or len(weight) % groups:
        raise RuntimeError(
            f"Given transposed=1, groups={groups} and weight of size {list(weight.shape)}, expected a 3D or 4D input "
            f"with {len(weight)} channels, but got input of size {list(input.shape)}"
        )
    channels = weight.shape[1] * groups
    bias = weight.new_zeros(channels) if bias is None else bias
    check_same_type(input._metadata, weight=weight._metadata, bias=bias._metadata)
    if bias.shape != (channels,):
        raise RuntimeError(f"expected bias to have {channels} elements, but got size {list(bias.shape)}")
    kernel, steps, border = tuple(weight.shape[2:]), per_axis(stride, 2, "stride"), per_axis(padding, 2, "padding")
    gaps, extra = per_axis(dilation, 2, "dilation"), per_axis(output_padding, 2, "output_padding")
    # The size that a convolution with these settings would shrink to the input's.
    size = tuple(
        (input.shape[2 + axis] - 1) * steps[axis] - 2 * border[axis] + gaps[axis] * (kernel[axis] - 1) + extra[axis] + 1
        for axis in (0, 1)
    )
    window = sliding(size, kernel, steps, border, gaps)
    if window.positions != input.shape[2:]:
        raise RuntimeError(f"output padding must be from 0 to stride - 1, but got {list(extra)} and {list(steps)}")
    if min(size) < 1:
        raise RuntimeError(f"Output size is too small: padding {list(border)} leaves {list(size)}")
    return apply(TransposedConvolution(window, shapes.whole(groups, "groups")), input, weight, bias)
