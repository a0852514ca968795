"""Resizing images, by repeating pixels or by blending their neighbours."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ... import promotion
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...hints import Ints
from ...ops import checks
from ...ops.creation.ranges import arange
from .windows import per_axis


def _stretch(input: Tensor, dim: int, size: int, step: float, mode: str, align_corners: bool) -> Tensor:
    """Resample one axis. `step` is how far apart the new pixels are, in old pixels."""
    last = input.shape[dim] - 1
    places = arange(size, dtype=promotion.promote_types(input.dtype, dtypes.float32), device=input.device)
    if mode == "nearest":
        return input.index_select(dim, (places.float() * step).long().clamp(max=last))
    from_corner = places * (last / max(size - 1, 1))
    from_centres = ((places + 0.5) * step - 0.5).clamp(0, last)
    places = from_corner if align_corners else from_centres
    below = places.long()
    above = (below + 1).clamp(max=last)
    share = (places - below).to(input.dtype).view(-1, *[1] * (input.ndim - 1 - dim))
    return input.index_select(dim, below).lerp(input.index_select(dim, above), share)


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
    old = input.shape[2:]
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
        input = _stretch(input, axis + 2, length, step, mode, bool(align_corners))
    return input
