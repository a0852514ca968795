"""Resizing images, by repeating pixels or by blending their neighbours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace
from ...ops import checks
from ...ops.results import SeveralResults
from .windows import per_axis


class Resampling(Op):
    """Which old pixels make each of `size` new ones along an axis. `step` is how far apart those are, in old pixels."""

    dim: int
    size: int
    scalars = ("step",)

    def cast_for(self, position: int) -> None:
        """The input's values are not used."""


class NearestIndices(Resampling):
    def rule(self, input: Metadata, step: Metadata) -> Metadata:
        return input.new((self.size,), dtypes.int64)

    def forward(self, xp: Namespace, input: Array, step: float) -> Array:
        places = xp.arange(self.size, dtype="float32") * step
        return xp.minimum(places.astype("int64"), input.shape[self.dim] - 1)


class LinearNeighbours(Resampling, SeveralResults):
    """The old pixel on each side, and the weight of the second."""

    align_corners: bool

    def rule(self, input: Metadata, step: Metadata) -> Any:
        indices = input.new((self.size,), dtypes.int64)
        return indices, indices, input.new((self.size, *[1] * (input.ndim - 1 - self.dim)))

    def forward(self, xp: Namespace, input: Array, step: float) -> Array:
        last = input.shape[self.dim] - 1
        places = xp.arange(self.size, dtype="float64" if input.dtype == "float64" else "float32")
        if self.align_corners:
            places = places * (last / max(self.size - 1, 1))
        else:
            places = xp.minimum(xp.maximum((places + 0.5) * step - 0.5, 0), last)
        below = places.astype("int64")
        return below, xp.minimum(below + 1, last), (places - below).reshape(self.results[2].shape)


def _resample(input: Tensor, dim: int, size: int, step: float, mode: str, align_corners: bool) -> Tensor:
    if mode == "nearest":
        return input.index_select(dim, apply(NearestIndices(dim, size), input, step))
    below, above, weight = apply(LinearNeighbours(dim, size, align_corners), input, step)
    return input.index_select(dim, below).lerp(input.index_select(dim, above), weight)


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
