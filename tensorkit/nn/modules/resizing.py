"""Layers that change the size of an image, and learn nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from ... import shapes
from ...core.tensor import Tensor
from ...hints import Ints
from .. import functional as F
from .module import Module
from .showing import settings

__all__ = [
    "CircularPad1d",
    "CircularPad2d",
    "ConstantPad1d",
    "ConstantPad2d",
    "ReflectionPad1d",
    "ReflectionPad2d",
    "ReplicationPad1d",
    "ReplicationPad2d",
    "Upsample",
    "UpsamplingBilinear2d",
    "UpsamplingNearest2d",
    "ZeroPad1d",
    "ZeroPad2d",
]


class Upsample(Module):
    """Resizes by repeating pixels, or by blending their neighbors.

    >>> nn.Upsample(scale_factor=2)(ones(1, 3, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    recompute_scale_factor: bool | None = None  # for a layer that 0.1.0 pickled

    def __init__(
        self,
        size: Ints | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.name, self.size, self.mode = type(self).__name__, size, mode
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor
        self.scale_factor: float | tuple[float, ...] | None = None
        if isinstance(scale_factor, Sequence):
            self.scale_factor = tuple(map(float, scale_factor))
        elif scale_factor is not None:
            self.scale_factor = float(scale_factor)

    def forward(self, input: Tensor) -> Tensor:
        return F.interpolate(
            input, self.size, self.scale_factor, self.mode, self.align_corners, self.recompute_scale_factor
        )

    def extra_repr(self) -> str:
        given = "size" if self.scale_factor is None else "scale_factor"
        return f"{settings(self, given)}, mode={self.mode!r}"


class UpsamplingNearest2d(Upsample):
    """An Upsample that repeats pixels.

    >>> nn.UpsamplingNearest2d(scale_factor=2)(ones(1, 3, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    def __init__(self, size: Ints | None = None, scale_factor: float | Sequence[float] | None = None) -> None:
        super().__init__(size, scale_factor, "nearest")


class UpsamplingBilinear2d(Upsample):
    """An Upsample that blends neighbors, and keeps the corner pixels as they are.

    >>> nn.UpsamplingBilinear2d(scale_factor=2)(ones(1, 3, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    def __init__(self, size: Ints | None = None, scale_factor: float | Sequence[float] | None = None) -> None:
        super().__init__(size, scale_factor, "bilinear", align_corners=True)


class _PadNd(Module):
    """`padding` is one amount for every side, or (before, after) for each axis from the last, as for `F.pad`."""

    _axes: ClassVar[int]
    _mode: ClassVar[str]

    def __init__(self, padding: Ints) -> None:
        super().__init__()
        amounts = shapes.integers(padding, "padding")
        self.padding = amounts * (2 * self._axes) if len(amounts) == 1 else amounts

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._mode)

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_PadNd):
    value = 0.0  # for a layer that 0.1.0 pickled

    def __init__(self, padding: Ints, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "constant", self.value)

    def extra_repr(self) -> str:
        return settings(self, "padding", "value")


class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding: Ints) -> None:
        super().__init__(padding, 0.0)

    def extra_repr(self) -> str:
        return str(self.padding)


class _CircularPadNd(_PadNd):
    _mode = "circular"

    def _check_input_dim(self, input: Tensor) -> None:
        if input.ndim - self._axes not in (1, 2):
            raise ValueError(f"expected {self._axes + 1}D or {self._axes + 2}D input (got {input.ndim}D input)")

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        return super().forward(input)


class ConstantPad1d(_ConstantPadNd):
    """Adds `value` to both ends of the last axis.

    >>> nn.ConstantPad1d(2, 9)(tensor([[1, 2, 3]]))
    tensor([[9, 9, 1, 2, 3, 9, 9]])
    """

    _axes = 1


class ConstantPad2d(_ConstantPadNd):
    """Adds `value` to the left, right, top and bottom.

    >>> nn.ConstantPad2d(2, 9)(ones(1, 3, 28, 28)).shape
    torch.Size([1, 3, 32, 32])
    """

    _axes = 2


class ZeroPad1d(_ZeroPadNd, ConstantPad1d):
    """Adds zeros to both ends of the last axis.

    >>> nn.ZeroPad1d(2)(tensor([[1, 2, 3]]))
    tensor([[0, 0, 1, 2, 3, 0, 0]])
    """


class ZeroPad2d(_ZeroPadNd, ConstantPad2d):
    """Adds zeros to the left, right, top and bottom.

    >>> nn.ZeroPad2d(2)(ones(1, 3, 28, 28)).shape
    torch.Size([1, 3, 32, 32])
    """


class ReflectionPad1d(_PadNd):
    """Extends a sequence with its mirror image at each end.

    >>> nn.ReflectionPad1d(2)(tensor([[1, 2, 3]]))
    tensor([[3, 2, 1, 2, 3, 2, 1]])
    """

    _axes, _mode = 1, "reflect"


class ReflectionPad2d(_PadNd):
    """Extends an image with its mirror image at each edge.

    >>> nn.ReflectionPad2d(2)(ones(1, 3, 28, 28)).shape
    torch.Size([1, 3, 32, 32])
    """

    _axes, _mode = 2, "reflect"


class ReplicationPad1d(_PadNd):
    """Extends a sequence by repeating its ends.

    >>> nn.ReplicationPad1d(2)(tensor([[1, 2, 3]]))
    tensor([[1, 1, 1, 2, 3, 3, 3]])
    """

    _axes, _mode = 1, "replicate"


class ReplicationPad2d(_PadNd):
    """Extends an image by repeating its edges.

    >>> nn.ReplicationPad2d(2)(ones(1, 3, 28, 28)).shape
    torch.Size([1, 3, 32, 32])
    """

    _axes, _mode = 2, "replicate"


class CircularPad1d(_CircularPadNd):
    """Extends each end of a sequence with the other end.

    >>> nn.CircularPad1d(2)(tensor([[1, 2, 3]]))
    tensor([[2, 3, 1, 2, 3, 1, 2]])
    """

    _axes = 1


class CircularPad2d(_CircularPadNd):
    """Extends each edge of an image with the opposite edge.

    >>> nn.CircularPad2d(2)(ones(1, 3, 28, 28)).shape
    torch.Size([1, 3, 32, 32])
    """

    _axes = 2
