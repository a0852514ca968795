"""Layers that change the size of an image, and learn nothing."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.tensor import Tensor
from ...hints import Ints
from .. import functional as F
from ..functional.windows import per_axis
from .module import Module
from .showing import settings

__all__ = ["Upsample", "ZeroPad2d"]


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
        self.scale_factor: float | tuple[float, ...] | None = None
        if isinstance(scale_factor, Sequence):
            self.scale_factor = tuple(map(float, scale_factor))
        elif scale_factor is not None:
            self.scale_factor = float(scale_factor)

    def forward(self, input: Tensor) -> Tensor:
        return F.interpolate(input, self.size, self.scale_factor, self.mode, self.align_corners)

    def extra_repr(self) -> str:
        given = "size" if self.scale_factor is None else "scale_factor"
        return f"{settings(self, given)}, mode={self.mode!r}"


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
