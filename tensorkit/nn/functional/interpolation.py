"""Resizing images, by repeating pixels or by blending their neighbors."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Ints, Namespace, Shape
from ...ops import checks
from .adaptive_pooling import adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d
from .resampling import Axis, Resample
from .windows import named

__all__ = ["interpolate", "upsample", "upsample_bilinear", "upsample_nearest"]

# For each mode that blends: how many axes it is for, and how many pixels it reaches to each side.
_BLENDING = {"linear": (1, 1), "bilinear": (2, 1), "trilinear": (3, 1), "bicubic": (2, 2), "lanczos": (2, 3)}
_OTHER_MODES = ("nearest", "nearest-exact", "area")


@dataclasses.dataclass(frozen=True)
class Nearest(Axis):
    step: float  # how far apart the new pixels are, in old ones
    offset: float  # "nearest" measures from a pixel's edge, and "nearest-exact" from its middle

    def taps(self, xp: Namespace, precision: str) -> tuple[Array, ...]:
        places = (xp.arange(self.new_size, dtype="float32") + self.offset) * self.step
        return (xp.minimum(places.astype("int64"), self.old_size - 1),)


@dataclasses.dataclass(frozen=True)
class Blending(Axis):
    """The nearer an old pixel is to the middle of a new one, the more it weighs."""

    step: float
    reach: int
    align_corners: bool
    antialias: bool

    def middles(self, xp: Namespace, precision: str) -> Array:
        """Where the new pixels lie among the old ones."""
        numbers = xp.arange(self.new_size, dtype=precision)
        if self.align_corners and not self.antialias:
            return numbers * self.step
        places = (numbers + 0.5) * self.step - 0.5
        return xp.maximum(places, 0) if self.reach == 1 and not self.antialias else places

    def weight_at(self, xp: Namespace, distance: Array) -> Array:
        if self.reach == 1:  # a straight line
            weights = 1 - distance
        elif self.reach == 2:  # Keys's cubic, which has this slope at a distance of 1
            slope = -0.5 if self.antialias else -0.75
            near = ((slope + 2) * distance - (slope + 3)) * distance * distance + 1
            weights = xp.where(distance < 1, near, slope * (distance - 1) * (distance - 2) * (distance - 2))
        else:  # Lanczos's product of two sincs
            angle = xp.maximum(distance * math.pi, 1e-9)
            weights = xp.sin(angle) * xp.sin(angle / self.reach) * self.reach / (angle * angle)
        return weights * (distance < self.reach)

    def taps(self, xp: Namespace, precision: str) -> tuple[Array, ...]:
        # Shrinking would skip some old pixels. Antialiasing widens the reach so that they all count.
        stretch = max(self.step, 1) if self.antialias else 1
        middles, reach = self.middles(xp, precision), self.reach * stretch
        places = xp.floor(middles - reach) + 1 + xp.arange(math.ceil(2 * reach), dtype=precision)[:, None]
        inside = xp.minimum(xp.maximum(places, 0), self.old_size - 1)
        weights = self.weight_at(xp, abs(places - middles) / stretch)
        if self.antialias:  # It leaves out what lies beyond the edge, where the others repeat the edge.
            weights *= places == inside
            weights /= xp.add.reduce(weights, 0)
        return inside.astype("int64"), weights


def _axis(old: int, new: int, factor: float | None, mode: str, align_corners: bool, antialias: bool) -> Axis:
    if new == old and (antialias or mode not in ("nearest-exact", "bicubic")):
        factor = None  # It is too small to add a pixel, and in these modes it then moves none.
    step = 1 / factor if factor else old / new
    if mode not in _BLENDING:
        return Nearest(old, new, step, 0.5 if mode == "nearest-exact" else 0)
    if align_corners:
        step = (old - 1) / (new - 1) if new > 1 else 0
    return Blending(old, new, step, _BLENDING[mode][1], align_corners, antialias)


@functools.lru_cache(maxsize=1024)
def _resampling(
    old: Shape, new: Shape, factors: tuple[float | None, ...], mode: str, align_corners: bool, antialias: bool
) -> Resample:
    if min(*new, *old) < 1:
        raise RuntimeError(f"Input and output sizes should be greater than 0, but got {list(old)} and {list(new)}")
    axes = tuple(_axis(*each, mode, align_corners, antialias) for each in zip(old, new, factors, strict=True))
    name = f"Upsample{mode.title().replace('-', '')}{len(old)}D{'Aa' * antialias}Backward0"
    follows_grad = "linear" in mode or ("nearest" in mode and len(old) < 3)
    return named(Resample, name)(axes, "input", "grad" if follows_grad else None)


def _one_for_each_axis(given: object, name: str, old: Shape) -> Sequence[object]:
    if not isinstance(given, tuple | list):
        return [given] * len(old)
    if len(given) != len(old):
        raise ValueError(
            f"Input and output must have the same number of spatial dimensions, but {name} is {given} for {list(old)}\n"
            "The first two axes count as the batch and the channels. For one image, add the batch: image[None]."
        )
    return given


def _check_mode(mode: str, count: int, align_corners: bool | None, antialias: bool) -> None:
    if mode in _OTHER_MODES and align_corners is not None:
        raise ValueError("align_corners option can only be set with the interpolating modes")
    if antialias and (count != 2 or mode not in ("bilinear", "bicubic", "lanczos")):
        raise ValueError("Anti-alias option is restricted to the modes bilinear, bicubic and lanczos, on a 4D input")
    if count not in (1, 2, 3) or mode not in (*_OTHER_MODES, *_BLENDING):
        raise NotImplementedError(
            f"Only 3D, 4D and 5D input Tensors supported, in the modes {', '.join([*_OTHER_MODES, *_BLENDING])}\n"
            f"This is {mode!r} on {count + 2}D. The first two axes count as the batch and the channels."
        )
    if mode in _BLENDING and (needed := _BLENDING[mode][0]) != count:
        raise NotImplementedError(f"Got {count + 2}D input, but {mode} mode needs {needed + 2}D input")
    if mode == "lanczos" and (align_corners or not antialias):
        raise ValueError("Lanczos mode requires antialias=True, and cannot go with align_corners=True")


@public
def interpolate(
    input: Tensor,
    size: Ints | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """Resize the axes after the batch and the channels, by repeating elements or by blending neighbors. A new tensor.

    A size is rounded down. With `recompute_scale_factor`, the pixels are then spaced by that size, not by the factor.

    >>> F.interpolate(tensor([[[0.0, 4.0]]]), scale_factor=2, mode="linear")
    tensor([[[0., 1., 3., 4.]]])
    """
    image = checks.tensor(input)._metadata
    old = image.shape[2:]
    factors: tuple[float | None, ...] = (None,) * len(old)
    if size is not None and scale_factor is None:
        if recompute_scale_factor:
            raise ValueError("recompute_scale_factor is not meaningful with an explicit size")
        new = shapes.integers(_one_for_each_axis(size, "size", old))
    elif scale_factor is not None and size is None:
        given = tuple(map(checks.number, _one_for_each_axis(scale_factor, "scale_factor", old)))
        new = tuple([math.floor(length * factor) for length, factor in zip(old, given, strict=True)])
        factors = factors if recompute_scale_factor else given
    else:
        raise ValueError("exactly one of size and scale_factor should be defined")
    _check_mode(mode, len(old), align_corners, antialias)
    if mode == "area":
        return (adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d)[len(old) - 1](input, new)
    takes_bytes = len(old) == 2 or mode not in _BLENDING
    if not (image.dtype.is_floating_point or (image.dtype is dtypes.uint8 and takes_bytes)):
        raise dtype_errors.not_implemented(f"upsample_{mode}{len(old)}d", image.dtype)
    return apply(_resampling(old, new, factors, mode, bool(align_corners), bool(antialias)), input)


def _warn_of_old_name(name: str) -> None:
    warn(f"`nn.functional.{name}` is deprecated. Its name is now `interpolate`.")


@public
def upsample(
    input: Tensor,
    size: Ints | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Tensor:
    """The old name of `interpolate`. A new tensor.

    >>> F.upsample(tensor([[[0.0, 4.0]]]), 4)
    tensor([[[0., 0., 4., 4.]]])
    """
    _warn_of_old_name("upsample")
    return interpolate(input, size, scale_factor, mode, align_corners)


@public
def upsample_nearest(
    input: Tensor, size: Ints | None = None, scale_factor: float | Sequence[float] | None = None
) -> Tensor:
    """The old name of `interpolate` in its default mode. A new tensor.

    >>> F.upsample_nearest(tensor([[[0.0, 4.0]]]), 4)
    tensor([[[0., 0., 4., 4.]]])
    """
    _warn_of_old_name("upsample_nearest")
    return interpolate(input, size, scale_factor)


@public
def upsample_bilinear(
    input: Tensor, size: Ints | None = None, scale_factor: float | Sequence[float] | None = None
) -> Tensor:
    """The old name of `interpolate` with mode="bilinear" and align_corners=True. A new tensor.

    >>> F.upsample_bilinear(tensor([[[[0.0, 4.0]]]]), (1, 3))
    tensor([[[[0., 2., 4.]]]])
    """
    _warn_of_old_name("upsample_bilinear")
    return interpolate(input, size, scale_factor, "bilinear", align_corners=True)
