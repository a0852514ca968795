"""Resizing images, by repeating pixels or by blending their neighbours."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence

from ...boundary import public
from ...core import dtypes
from ...core.op import apply
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace
from ...ops import checks
from ...ops.tables import FromTable, table
from .windows import per_axis

__all__ = ["interpolate"]


class Resampling(FromTable):
    """Which of `old_size` pixels along an axis make each new one."""

    old_size: int
    step: tuple[int, int]  # how far apart the new pixels are, in old ones, as a numerator and a denominator
    align_corners: bool
    precision: str

    def places(self, xp: Namespace) -> Array:
        """Where the new pixels' centres lie among the old ones."""
        places, last = xp.arange(self.result.numel, dtype=self.precision), self.old_size - 1
        if self.align_corners:
            return places * (last / max(self.result.numel - 1, 1))
        return xp.minimum(xp.maximum((places + 0.5) * operator.truediv(*self.step) - 0.5, 0), last)


class NearestIndices(Resampling):
    @table
    def values(self, xp: Namespace) -> Array:
        places = xp.arange(self.result.numel, dtype="float32") * operator.truediv(*self.step)
        return xp.minimum(places.astype("int64"), self.old_size - 1)


class LowerIndices(Resampling):
    @table
    def values(self, xp: Namespace) -> Array:
        return self.places(xp).astype("int64")


class UpperIndices(Resampling):
    @table
    def values(self, xp: Namespace) -> Array:
        return xp.minimum(self.places(xp).astype("int64") + 1, self.old_size - 1)


class UpperWeights(Resampling):
    @table
    def values(self, xp: Namespace) -> Array:
        places = self.places(xp)
        return (places - places.astype("int64")).astype(self.result.numpy_dtype).reshape(self.result.shape)


def _resample(input: Tensor, dim: int, size: int, step: float, mode: str, align_corners: bool) -> Tensor:
    image = input._metadata
    indices, precision = image.new((size,), dtypes.int64), "float64" if image.dtype is dtypes.float64 else "float32"
    settings = image.shape[dim], step.as_integer_ratio(), align_corners, precision
    if mode == "nearest":
        return input.index_select(dim, apply(NearestIndices(indices, *settings)))
    lower = input.index_select(dim, apply(LowerIndices(indices, *settings)))
    upper = input.index_select(dim, apply(UpperIndices(indices, *settings)))
    return lower.lerp(upper, apply(UpperWeights(image.new((size, *[1] * (image.ndim - 1 - dim))), *settings)))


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
    old = input._metadata.shape[2:]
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
        input = _resample(input, axis + 2, length, float(step), mode, bool(align_corners))
    return input
