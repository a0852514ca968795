"""Layers that slide learned filters over their input."""

from __future__ import annotations

from typing import ClassVar, cast

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...hints import Ints, Shape
from ...ops.creation.factories import empty
from .. import functional as F
from ..functional.convolution import is_named_padding
from ..functional.windows import per_axis
from ..parameter import Parameter
from .linear import start_small
from .module import Module
from .showing import settings, unusual

__all__ = ["Conv1d", "Conv2d", "ConvTranspose2d"]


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
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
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
        self.output_padding = (0,) * self._axes
        if isinstance(padding, str) and not is_named_padding(padding, self.stride):
            raise ValueError(f"padding={padding!r} is not supported: use 'valid', or 'same' with a stride of 1")
        self.weight = Parameter(empty(self._weight_shape(), device=device, dtype=dtype))
        self.register_parameter("bias", Parameter(empty(out_channels, device=device, dtype=dtype)) if bias else None)
        self.reset_parameters()

    def _weight_shape(self) -> Shape:
        return self.out_channels, self.in_channels // self.groups, *self.kernel_size

    def reset_parameters(self) -> None:
        start_small(self.weight, self.bias)

    def _border(self) -> list[int]:
        """The padding as `F.pad` takes it: before and after each axis, from the last axis to the first."""
        if isinstance(self.padding, str):  # "same"
            totals = [(size - 1) * gap for size, gap in zip(self.kernel_size, self.dilation, strict=True)]
        else:
            totals = [2 * each for each in self.padding]
        return [amount for total in reversed(totals) for amount in (total // 2, total - total // 2)]

    def forward(self, input: Tensor) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros" and padding != "valid":  # convolution itself pads only with zeros
            input = F.pad(input, self._border(), self.padding_mode)
            padding = (0,)
        convolve = F.conv1d if self._axes == 1 else F.conv2d
        return convolve(input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)

    def extra_repr(self) -> str:
        zeros, ones = (0,) * self._axes, (1,) * self._axes
        return (
            f"{self.in_channels}, {self.out_channels}, {settings(self, 'kernel_size', 'stride')}"
            + unusual(self, padding=zeros, dilation=ones, output_padding=zeros, groups=1)
            + (", bias=False" if self.bias is None else "")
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


class ConvTranspose2d(_Convolution):
    """Learned filters that each pixel stamps onto the result. It undoes the change of size that a Conv2d makes.

    >>> nn.ConvTranspose2d(8, 3, 2, stride=2)(ones(1, 8, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    _axes = 2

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
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        if padding_mode != "zeros":
            raise ValueError(f'Only "zeros" padding mode is supported for ConvTranspose2d, not {padding_mode!r}')
        padding = per_axis(padding, 2, "padding")  # numbers only: here "same" has no meaning
        super().__init__(
            in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias, "zeros", device, dtype
        )
        self.output_padding = per_axis(output_padding, 2, "output_padding")

    def _weight_shape(self) -> Shape:
        return self.in_channels, self.out_channels // self.groups, *self.kernel_size

    def forward(self, input: Tensor) -> Tensor:
        padding = cast(Shape, self.padding)
        return F.conv_transpose2d(
            input, self.weight, self.bias, self.stride, padding, self.output_padding, self.groups, self.dilation
        )
