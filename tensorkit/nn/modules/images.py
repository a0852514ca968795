"""Layers that slide learned filters over their input, and one that pads it for them."""

from __future__ import annotations

from typing import ClassVar, Unpack

from ..._tensor import Tensor
from ...hints import Ints
from ...ops.creation import empty
from ...ops.windows import per_axis
from .. import functional as F
from ..parameter import Parameter
from .linear import Placement, start_small
from .module import Module
from .showing import unusual

__all__ = ["Conv1d", "Conv2d", "ZeroPad2d"]


class _Convolution(Module):
    _axes: ClassVar[int]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints | str = 0,
        dilation: Ints = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__()
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError(f"in_channels and out_channels must be divisible by groups, which is {groups}")
        if padding_mode not in ("zeros", "reflect", "replicate", "circular"):
            raise ValueError(
                f"padding_mode must be one of zeros, reflect, replicate and circular, not {padding_mode!r}"
            )
        self.in_channels, self.out_channels = in_channels, out_channels
        self.groups, self.padding_mode = groups, padding_mode
        self.kernel_size = per_axis(kernel_size, self._axes, "kernel_size")
        self.stride = per_axis(stride, self._axes, "stride")
        self.padding = padding if isinstance(padding, str) else per_axis(padding, self._axes, "padding")
        self.dilation = per_axis(dilation, self._axes, "dilation")
        if isinstance(padding, str) and padding != "valid" and (padding != "same" or max(self.stride) > 1):
            raise ValueError(f"padding={padding!r} is not supported: use 'valid', or 'same' with a stride of 1")
        self.weight = Parameter(empty(out_channels, in_channels // groups, *self.kernel_size, **placement))
        self.register_parameter("bias", Parameter(empty(out_channels, **placement)) if bias else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        start_small(self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros" and padding != "valid":
            reaches = [(size - 1) * gap for size, gap in zip(self.kernel_size, self.dilation, strict=True)]
            totals = reaches if isinstance(padding, str) else [2 * each for each in padding]
            amounts = [amount for total in reversed(totals) for amount in (total // 2, total - total // 2)]
            input, padding = F.pad(input, amounts, self.padding_mode), (0,)
        convolve = F.conv1d if self._axes == 1 else F.conv2d
        return convolve(input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)

    def extra_repr(self) -> str:
        return (
            f"{self.in_channels}, {self.out_channels}, kernel_size={self.kernel_size}, stride={self.stride}"
            + unusual(self, padding=(0,) * self._axes, dilation=(1,) * self._axes, groups=1)
            + ", bias=False" * (self.bias is None)
            + unusual(self, padding_mode="zeros")
        )


class Conv1d(_Convolution):
    """Learned filters that slide along a (batch, channel, length) input.

    >>> nn.Conv1d(3, 8, 5)(ones(1, 3, 20)).shape
    torch.Size([1, 8, 16])
    """

    _axes = 1


class Conv2d(_Convolution):
    """Learned filters that slide over a (batch, channel, height, width) input.

    >>> nn.Conv2d(3, 8, 5)(ones(1, 3, 32, 32)).shape
    torch.Size([1, 8, 28, 28])
    """

    _axes = 2


class ZeroPad2d(Module):
    """Adds zeros to the left, right, top and bottom.

    >>> nn.ZeroPad2d(2)(ones(1, 3, 28, 28)).shape
    torch.Size([1, 3, 32, 32])
    """

    def __init__(self, padding: Ints) -> None:
        super().__init__()
        self.padding = per_axis(padding, 4, "padding")

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding)

    def extra_repr(self) -> str:
        return str(self.padding)
