"""Making images larger: convolution run backwards, and interpolation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import dtypes, promotion
from ..boundary import public
from ..hints import Array, Ints, Namespace
from . import checks
from .apply import apply
from .convolution import Convolving, InputGradient
from .ranges import arange
from .windows import Window, per_axis

if TYPE_CHECKING:
    from .._tensor import Tensor


class TransposedConvolution(Convolving):
    """The same arithmetic as the gradient of a convolution's input, and a bias."""

    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array) -> Array:
        return InputGradient(self.window, self.groups).forward(xp, input, weight) + bias.reshape(-1, 1, 1)

    def grad_input(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.convolved(grad, weight)

    def grad_weight(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.correlated(grad, input)

    def grad_bias(self, grad: Tensor) -> Tensor:
        return grad.sum((0, 2, 3))


TransposedConvolution.__name__ = "ConvolutionBackward0"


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
        return conv_transpose2d(
            input.unsqueeze(0), weight, bias, stride, padding, output_padding, groups, dilation
        ).squeeze(0)
    if input.ndim != 4 or weight.ndim != 4 or input.shape[1] != len(weight) or groups <= 0 or len(weight) % groups:
        raise RuntimeError(
            f"Given transposed=1, groups={groups} and weight of size {list(weight.shape)}, expected a 3D or 4D input "
            f"with {len(weight)} channels, but got input of size {list(input.shape)}"
        )
    channels = weight.shape[1] * groups
    bias = weight.new_zeros(channels) if bias is None else bias
    checks.same_dtype("Input, weight and bias should have the same type", input=input, weight=weight, bias=bias)
    if bias.shape != (channels,):
        raise RuntimeError(f"expected bias to have {channels} elements, but got size {list(bias.shape)}")
    kernel, steps, border = tuple(weight.shape[2:]), per_axis(stride, 2, "stride"), per_axis(padding, 2, "padding")
    gaps, extra = per_axis(dilation, 2, "dilation"), per_axis(output_padding, 2, "output_padding")
    size = tuple(
        (input.shape[2 + axis] - 1) * steps[axis] - 2 * border[axis] + gaps[axis] * (kernel[axis] - 1) + extra[axis] + 1
        for axis in (0, 1)
    )
    window = Window(size, kernel, steps, border, gaps)
    if window.positions != input.shape[2:]:
        raise RuntimeError(f"output padding must be from 0 to stride - 1, but got {list(extra)} and {list(steps)}")
    if min(size) < 1:
        raise RuntimeError(f"Output size is too small: padding {list(border)} leaves {list(size)}")
    return apply(TransposedConvolution(window, groups), input, weight, bias)


def _stretch(input: Tensor, dim: int, size: int, step: float, mode: str, align_corners: bool) -> Tensor:
    """Resample one axis. `step` is how far apart the new pixels are, in old pixels."""
    last = input.shape[dim] - 1
    places = arange(size, dtype=promotion.promote_types(input.dtype, dtypes.float32), device=input.device)
    if mode == "nearest":
        return input.index_select(dim, (places.float() * step).long().clamp(max=last))
    places = places * (last / max(size - 1, 1)) if align_corners else ((places + 0.5) * step - 0.5).clamp(0, last)
    below = places.long()
    share = (places - below).to(input.dtype).view(-1, *[1] * (input.ndim - 1 - dim))
    return input.index_select(dim, below).lerp(input.index_select(dim, (below + 1).clamp(max=last)), share)


@public
def interpolate(
    input: Tensor,
    size: Ints | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """Resize the axes after the batch and the channels, by repeating elements or by blending neighbours. A new tensor.

    >>> F.interpolate(tensor([[[0.0, 4.0]]]), scale_factor=2, mode="linear")
    tensor([[[0., 1., 3., 4.]]])
    """
    count = checks.tensor(input).ndim - 2
    blending = {1: "linear", 2: "bilinear", 3: "trilinear"}.get(count)
    if blending is None or mode not in ("nearest", blending):
        raise NotImplementedError(
            f"tensorkit offers the modes nearest, linear (3D input), bilinear (4D) and trilinear (5D), "
            f"not {mode} on {input.ndim}D"
        )
    if mode == "nearest" and align_corners is not None:
        raise ValueError("align_corners option can only be set with the interpolating modes")
    old = input.shape[2:]
    if size is not None and scale_factor is None:
        sizes, factors = per_axis(size, count, "size"), None
    elif scale_factor is not None and size is None:
        factors = scale_factor if isinstance(scale_factor, Sequence) else [scale_factor] * count
        if len(factors) != count:
            raise ValueError(f"scale_factor needs one number for each of {count} dimension(s), but got {scale_factor}")
        sizes = tuple(math.floor(length * factor) for length, factor in zip(old, factors, strict=True))
    else:
        raise ValueError("exactly one of size and scale_factor should be defined")
    if min(*sizes, *old) < 1:
        raise RuntimeError(f"Input and output sizes should be greater than 0, but got {list(old)} and {list(sizes)}")
    for axis, length in enumerate(sizes):
        step = 1 / factors[axis] if factors else old[axis] / length
        input = _stretch(input, axis + 2, length, step, mode, bool(align_corners))
    return input
