"""Layers that shrink their input, by keeping the largest element or the mean of each window."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ...core.tensor import Tensor
from ...hints import Ints
from .. import functional as F
from ..functional.windows import per_axis
from .module import Module
from .showing import settings

__all__ = [
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3d",
    "AvgPool1d",
    "AvgPool2d",
    "AvgPool3d",
    "MaxPool1d",
    "MaxPool2d",
    "MaxPool3d",
    "MaxUnpool1d",
    "MaxUnpool2d",
    "MaxUnpool3d",
]


class _MaxPoolNd(Module):
    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.padding, self.dilation = kernel_size, padding, dilation
        self.stride = kernel_size if stride is None else stride
        self.return_indices, self.ceil_mode = return_indices, ceil_mode

    def extra_repr(self) -> str:
        return settings(self, "kernel_size", "stride", "padding", "dilation", "ceil_mode")


class MaxPool1d(_MaxPoolNd):
    """Keeps the largest element of each window along the last axis.

    >>> nn.MaxPool1d(2)(ones(1, 3, 20)).shape
    torch.Size([1, 3, 10])
    """

    def forward(self, input: Tensor) -> Any:
        return F.max_pool1d(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode, self.return_indices
        )


class MaxPool2d(_MaxPoolNd):
    """Keeps the largest element of each window.

    >>> nn.MaxPool2d(2)(ones(1, 3, 32, 32)).shape
    torch.Size([1, 3, 16, 16])
    """

    def forward(self, input: Tensor) -> Any:
        return F.max_pool2d(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode, self.return_indices
        )


class MaxPool3d(_MaxPoolNd):
    """MaxPool2d for volumes.

    >>> nn.MaxPool3d(2)(ones(1, 3, 8, 8, 8)).shape
    torch.Size([1, 3, 4, 4, 4])
    """

    def forward(self, input: Tensor) -> Any:
        return F.max_pool3d(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode, self.return_indices
        )


class _MaxUnpoolNd(Module):
    _axes: ClassVar[int]

    def __init__(self, kernel_size: Ints, stride: Ints | None = None, padding: Ints = 0) -> None:
        super().__init__()
        self.kernel_size = per_axis(kernel_size, self._axes, "kernel_size")
        self.stride = self.kernel_size if stride is None else per_axis(stride, self._axes, "stride")
        self.padding = per_axis(padding, self._axes, "padding")

    def forward(self, input: Tensor, indices: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        unpool = (F.max_unpool1d, F.max_unpool2d, F.max_unpool3d)[self._axes - 1]
        return unpool(input, indices, self.kernel_size, self.stride, self.padding, output_size)

    def extra_repr(self) -> str:
        return settings(self, "kernel_size", "stride", "padding")


class MaxUnpool1d(_MaxUnpoolNd):
    """Puts the values from a MaxPool1d back at their indices, among zeros.

    >>> nn.MaxUnpool1d(2)(*nn.MaxPool1d(2, return_indices=True)(ones(1, 4))).sum()
    tensor(2.)
    """

    _axes = 1


class MaxUnpool2d(_MaxUnpoolNd):
    """Puts the values from a MaxPool2d back at their indices, among zeros.

    >>> nn.MaxUnpool2d(2)(*nn.MaxPool2d(2, return_indices=True)(ones(1, 4, 4))).sum()
    tensor(4.)
    """

    _axes = 2


class MaxUnpool3d(_MaxUnpoolNd):
    """Puts the values from a MaxPool3d back at their indices, among zeros.

    >>> nn.MaxUnpool3d(2)(*nn.MaxPool3d(2, return_indices=True)(ones(1, 4, 4, 4))).sum()
    tensor(8.)
    """

    _axes = 3


class AvgPool1d(Module):
    """Keeps the mean of each window along the last axis.

    >>> nn.AvgPool1d(2)(ones(1, 3, 20)).shape
    torch.Size([1, 3, 10])
    """

    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        super().__init__()
        self.kernel_size, self.padding = per_axis(kernel_size, 1, "kernel_size"), per_axis(padding, 1, "padding")
        self.stride = self.kernel_size if stride is None else per_axis(stride, 1, "stride")
        self.ceil_mode, self.count_include_pad = ceil_mode, count_include_pad

    def forward(self, input: Tensor) -> Tensor:
        return F.avg_pool1d(input, self.kernel_size, self.stride, self.padding, self.ceil_mode, self.count_include_pad)

    def extra_repr(self) -> str:
        return settings(self, "kernel_size", "stride", "padding")


class _AvgPoolNd(Module):
    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.padding = kernel_size, padding
        self.stride = kernel_size if stride is None else stride
        self.ceil_mode, self.count_include_pad, self.divisor_override = ceil_mode, count_include_pad, divisor_override

    def extra_repr(self) -> str:
        return settings(self, "kernel_size", "stride", "padding")


class AvgPool2d(_AvgPoolNd):
    """Keeps the mean of each window.

    >>> nn.AvgPool2d(2)(ones(1, 3, 32, 32)).shape
    torch.Size([1, 3, 16, 16])
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.avg_pool2d(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.count_include_pad,
            self.divisor_override,
        )


class AvgPool3d(_AvgPoolNd):
    """AvgPool2d for volumes.

    >>> nn.AvgPool3d(2)(ones(1, 3, 8, 8, 8)).shape
    torch.Size([1, 3, 4, 4, 4])
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.avg_pool3d(
            input,
            self.kernel_size,
            self.stride,
            self.padding,
            self.ceil_mode,
            self.count_include_pad,
            self.divisor_override,
        )


class _AdaptiveAvgPoolNd(Module):
    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        super().__init__()
        self.output_size: Any = output_size

    def extra_repr(self) -> str:
        return settings(self, "output_size")


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    """Averages a sequence of any length down to `output_size`.

    >>> nn.AdaptiveAvgPool1d(1)(ones(1, 3, 7)).shape
    torch.Size([1, 3, 1])
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.adaptive_avg_pool1d(input, self.output_size)


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    """Averages an image of any size down to `output_size`.

    >>> nn.AdaptiveAvgPool2d(1)(ones(1, 3, 7, 9)).shape
    torch.Size([1, 3, 1, 1])
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.adaptive_avg_pool2d(input, self.output_size)


class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd):
    """Averages a volume of any size down to `output_size`.

    >>> nn.AdaptiveAvgPool3d(1)(ones(1, 3, 5, 7, 9)).shape
    torch.Size([1, 3, 1, 1, 1])
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.adaptive_avg_pool3d(input, self.output_size)


class _AdaptiveMaxPoolNd(Module):
    return_indices = False  # for a layer that 0.1.0 pickled

    def __init__(self, output_size: int | Sequence[int | None], return_indices: bool = False) -> None:
        super().__init__()
        self.output_size: Any = output_size
        self.return_indices = return_indices

    def extra_repr(self) -> str:
        return settings(self, "output_size")


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    """Shrinks a sequence of any size to `output_size`, keeping the largest element of each window.

    >>> nn.AdaptiveMaxPool1d(1)(ones(1, 3, 7)).shape
    torch.Size([1, 3, 1])
    """

    def forward(self, input: Tensor) -> Any:
        return F.adaptive_max_pool1d(input, self.output_size, self.return_indices)


class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd):
    """Shrinks an image of any size to `output_size`, keeping the largest element of each window.

    >>> nn.AdaptiveMaxPool2d(1)(ones(1, 3, 7, 9)).shape
    torch.Size([1, 3, 1, 1])
    """

    def forward(self, input: Tensor) -> Any:
        return F.adaptive_max_pool2d(input, self.output_size, self.return_indices)


class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd):
    """Shrinks a volume of any size to `output_size`, keeping the largest element of each window.

    >>> nn.AdaptiveMaxPool3d(1)(ones(1, 3, 5, 7, 9)).shape
    torch.Size([1, 3, 1, 1, 1])
    """

    def forward(self, input: Tensor) -> Any:
        return F.adaptive_max_pool3d(input, self.output_size, self.return_indices)
