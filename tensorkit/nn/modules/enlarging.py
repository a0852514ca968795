"""Layers that make images larger."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from ..._tensor import Tensor
from ...hints import Ints
from ...ops.creation import empty
from ...ops.windows import per_axis
from .. import functional as F
from ..parameter import Parameter
from .linear import Placement, start_small
from .module import Module
from .showing import settings, unusual

__all__ = ["ConvTranspose2d", "Upsample"]


class ConvTranspose2d(Module):
    """Learned filters that each pixel stamps onto the result. It undoes the change of size that a Conv2d makes.

    >>> nn.ConvTranspose2d(8, 3, 2, stride=2)(ones(1, 8, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Ints = 1,
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__()
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError(f"in_channels and out_channels must be divisible by groups, which is {groups}")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride = per_axis(kernel_size, 2, "kernel_size"), per_axis(stride, 2, "stride")
        self.padding, self.dilation = per_axis(padding, 2, "padding"), per_axis(dilation, 2, "dilation")
        self.output_padding = per_axis(output_padding, 2, "output_padding")
        self.weight = Parameter(empty(in_channels, out_channels // groups, *self.kernel_size, **placement))
        self.register_parameter("bias", Parameter(empty(out_channels, **placement)) if bias else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        start_small(self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return F.conv_transpose2d(
            input, self.weight, self.bias, self.stride, self.padding, self.output_padding, self.groups, self.dilation
        )

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, {settings(self, 'kernel_size', 'stride')}"
            + unusual(self, padding=(0, 0), dilation=(1, 1), output_padding=(0, 0), groups=1)
            + ", bias=False" * (self.bias is None)
        )


class Upsample(Module):
    """Resizes by repeating pixels, or by blending their neighbours.

    >>> nn.Upsample(scale_factor=2)(ones(1, 3, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    def __init__(
        self,
        size: Ints | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
    ) -> None:
        super().__init__()
        self.size, self.mode, self.align_corners = size, mode, align_corners
        self.scale_factor = scale_factor * 1.0 if isinstance(scale_factor, int) else scale_factor

    def forward(self, input: Tensor) -> Tensor:
        return F.interpolate(input, self.size, self.scale_factor, self.mode, self.align_corners)

    def extra_repr(self) -> str:
        return f"{settings(self, 'size' if self.scale_factor is None else 'scale_factor')}, mode={self.mode!r}"
