"""Layers that slide learned filters over their input."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import ClassVar, cast

from ... import shapes
from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...hints import Ints, Shape
from ...ops.creation.factories import empty
from .. import functional as F
from ..functional.convolution import check_named_padding
from ..functional.transposed_convolution import smallest_result
from ..functional.windows import per_axis
from ..parameter import Parameter
from .linear import start_small
from .module import Module
from .showing import settings, unusual

__all__ = ["Conv1d", "Conv2d", "Conv3d", "ConvTranspose1d", "ConvTranspose2d", "ConvTranspose3d"]


class _ConvNd(Module):
    """The settings and the parameters. It takes each size as a tuple, with a number for each axis."""

    transposed = False  # for a layer that 0.1.0 pickled

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Shape,
        stride: Shape,
        padding: Shape | str,
        dilation: Shape,
        transposed: bool,
        output_padding: Shape,
        groups: int,
        bias: bool,
        padding_mode: str,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        super().__init__()
        if groups <= 0:
            raise ValueError(f"groups must be a positive integer, not {groups}")
        for name, channels in ("in_channels", in_channels), ("out_channels", out_channels):
            if channels % groups:
                raise ValueError(f"{name} must be divisible by groups, but they are {channels} and {groups}")
        if isinstance(padding, str):
            check_named_padding(padding, stride, ValueError)
        if padding_mode not in ("zeros", "reflect", "replicate", "circular"):
            raise ValueError(
                f"padding_mode must be one of zeros, reflect, replicate and circular, not {padding_mode!r}"
            )
        self.in_channels, self.out_channels, self.kernel_size = in_channels, out_channels, kernel_size
        self.stride, self.padding, self.dilation = stride, padding, dilation
        self.transposed, self.output_padding = transposed, output_padding
        self.groups, self.padding_mode = groups, padding_mode
        self.weight = Parameter(empty(self._weight_shape(), device=device, dtype=dtype))
        self.register_parameter("bias", Parameter(empty(out_channels, device=device, dtype=dtype)) if bias else None)
        self.reset_parameters()

    def _weight_shape(self) -> Shape:
        if self.transposed:
            return self.in_channels, self.out_channels // self.groups, *self.kernel_size
        return self.out_channels, self.in_channels // self.groups, *self.kernel_size

    def reset_parameters(self) -> None:
        start_small(self.weight, self.bias)

    @functools.cached_property
    def _reversed_padding_repeated_twice(self) -> Shape:
        """The padding as `F.pad` takes it: before and after each axis, from the last axis to the first."""
        if not isinstance(self.padding, str):
            totals = [2 * each for each in self.padding]
        elif self.padding == "same":
            totals = [(size - 1) * gap for size, gap in zip(self.kernel_size, self.dilation, strict=True)]
        else:
            totals = [0] * len(self.kernel_size)
        return tuple(amount for total in reversed(totals) for amount in (total // 2, total - total // 2))

    def extra_repr(self) -> str:
        zeros, ones = (0,) * len(self.kernel_size), (1,) * len(self.kernel_size)
        return (
            f"{self.in_channels}, {self.out_channels}, {settings(self, 'kernel_size', 'stride')}"
            + unusual(self, padding=zeros, dilation=ones, output_padding=zeros, groups=1)
            + (", bias=False" if self.bias is None else "")
            + unusual(self, padding_mode="zeros")
        )


class _Convolution(_ConvNd):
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
        super().__init__(
            in_channels,
            out_channels,
            per_axis(kernel_size, self._axes, "kernel_size"),
            per_axis(stride, self._axes, "stride"),
            padding if isinstance(padding, str) else per_axis(padding, self._axes, "padding"),
            per_axis(dilation, self._axes, "dilation"),
            transposed=False,
            output_padding=(0,) * self._axes,
            groups=groups,
            bias=bias,
            padding_mode=padding_mode,
            device=device,
            dtype=dtype,
        )

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """A subclass that changes the weight before each use calls this with its own."""
        padding = self.padding
        if self.padding_mode != "zeros":  # convolution itself pads only with zeros
            input, padding = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode), (0,)
        convolve = (F.conv1d, F.conv2d, F.conv3d)[self._axes - 1]
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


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


class Conv3d(_Convolution):
    """Learned filters that slide through a (batch, channel, depth, height, width) input.

    >>> nn.Conv3d(3, 8, 3)(ones(1, 3, 6, 6, 6)).shape
    torch.Size([1, 8, 4, 4, 4])
    """

    _axes = 3


class _ConvTransposeNd(_ConvNd):
    _axes: ClassVar[int]
    transposed = True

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
            raise ValueError(f'Only "zeros" padding mode is supported for {type(self).__name__}, not {padding_mode!r}')
        super().__init__(
            in_channels,
            out_channels,
            per_axis(kernel_size, self._axes, "kernel_size"),
            per_axis(stride, self._axes, "stride"),
            per_axis(padding, self._axes, "padding"),  # numbers only: here "same" has no meaning
            per_axis(dilation, self._axes, "dilation"),
            transposed=True,
            output_padding=per_axis(output_padding, self._axes, "output_padding"),
            groups=groups,
            bias=bias,
            padding_mode=padding_mode,
            device=device,
            dtype=dtype,
        )

    def _output_padding(
        self,
        input: Tensor,
        output_size: Sequence[int] | None,
        stride: Shape,
        padding: Shape,
        kernel_size: Shape,
        num_spatial_dims: int,
        dilation: Shape | None = None,
    ) -> Shape:
        """A stride shrinks several sizes to the same one. This is how far `output_size` is above the smallest."""
        if output_size is None:
            return self.output_padding
        count, wanted = num_spatial_dims, shapes.sequence(output_size, "output_size")
        if len(wanted) not in (count, input.ndim):
            raise ValueError(f"output_size must have {count} or {input.ndim} elements (got {len(wanted)})")
        smallest = smallest_result(input.shape[-count:], kernel_size, stride, padding, dilation or (1,) * count)
        extra = tuple(size - least for size, least in zip(wanted[-count:], smallest, strict=True))
        if not all(0 <= more < step for more, step in zip(extra, stride, strict=True)):
            largest = [least + step - 1 for least, step in zip(smallest, stride, strict=True)]
            raise ValueError(
                f"requested an output size of {wanted[-count:]}, but valid sizes range from {list(smallest)} "
                f"to {largest}"
            )
        return extra

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        stride, padding, dilation = self.stride, cast(Shape, self.padding), self.dilation
        extra = self._output_padding(input, output_size, stride, padding, self.kernel_size, self._axes, dilation)
        convolve = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[self._axes - 1]
        return convolve(input, self.weight, self.bias, stride, padding, extra, self.groups, dilation)


class ConvTranspose1d(_ConvTransposeNd):
    """Learned filters that each element stamps onto the result. It undoes the change of size that a Conv1d makes.

    >>> nn.ConvTranspose1d(8, 3, 2, stride=2)(ones(1, 8, 4)).shape
    torch.Size([1, 3, 8])
    """

    _axes = 1


class ConvTranspose2d(_ConvTransposeNd):
    """Learned filters that each pixel stamps onto the result. It undoes the change of size that a Conv2d makes.

    >>> nn.ConvTranspose2d(8, 3, 2, stride=2)(ones(1, 8, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    _axes = 2


class ConvTranspose3d(_ConvTransposeNd):
    """Learned filters that each voxel stamps onto the result. It undoes the change of size that a Conv3d makes.

    >>> nn.ConvTranspose3d(8, 3, 2, stride=2)(ones(1, 8, 4, 4, 4)).shape
    torch.Size([1, 3, 8, 8, 8])
    """

    _axes = 3
