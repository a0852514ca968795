"""Adding a border."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...data_types import type_info
from ...hints import Array, Namespace, Number, Shape
from ...memory_order import for_copy, suggested_for
from ...ops import checks
from .resampling import Axis, Resample
from .windows import named

__all__ = ["pad"]


def _by_axis(amounts: Shape) -> list[tuple[int, int, int]]:
    """(axis, before, after), from the last axis backwards."""
    return [(-1 - pair, amounts[2 * pair], amounts[2 * pair + 1]) for pair in range(len(amounts) // 2)]


@functools.lru_cache(maxsize=1024)
def _padded_shape(shape: Shape, amounts: Shape, mode: str) -> Shape:
    padded = list(shape)
    for axis, before, after in _by_axis(amounts):
        size = shape[axis]
        kept = size + min(before, 0) + min(after, 0)
        most = {"reflect": size - 1, "circular": kept}.get(mode, math.inf)
        if kept < 0 or max(before, after) > most:
            raise RuntimeError(
                "Padding size should be less than the corresponding input dimension\n"
                f"In the mode {mode!r}, a padding of ({before}, {after}) does not fit an axis of size {size}."
            )
        padded[axis] += before + after
    return tuple(padded)


class ConstantPadNdBackward0(Op):
    amounts: Shape
    scalars = ("value",)

    def rule(self, input: Metadata, value: Metadata) -> Metadata:
        shape, axes = _padded_shape(input.shape, self.amounts, "constant"), _by_axis(self.amounts)[::-1]
        # A negative amount cuts off some of the input, and a positive one leaves some of the result as border.
        self.kept = ..., *[slice(max(-before, 0), input.shape[axis] + min(after, 0)) for axis, before, after in axes]
        self.inside = ..., *[slice(max(before, 0), shape[axis] - max(after, 0)) for axis, before, after in axes]
        if max(self.amounts, default=0) <= 0:  # It is only a copy of a slice.
            return input.new(shape, strides=for_copy(input.new(shape, strides=input.strides)))
        return input.new(shape, strides=suggested_for(input, shape))

    def forward(self, xp: Namespace, input: Array, value: Number) -> Array:
        result = xp.empty(self.result.shape, input.dtype)
        xp.fill(result, value)
        result[self.inside] = input[self.kept]
        return result

    def grad_input(self, grad: Tensor) -> Tensor:
        return pad(grad, [-each for each in self.amounts])


@dataclasses.dataclass(frozen=True)
class PaddedAxis(Axis):
    before: int
    mode: str

    def taps(self, xp: Namespace, precision: str) -> tuple[Array, ...]:
        places, last = xp.arange(self.new_size) - self.before, self.old_size - 1
        if self.mode == "reflect":
            return (last - abs(last - abs(places)),)
        if self.mode == "replicate":
            return (xp.minimum(xp.maximum(places, 0), last),)
        start, stop = max(-self.before, 0), min(self.new_size - self.before, self.old_size)  # what is not cut off
        return (start + (places - start) % (stop - start),)


@functools.lru_cache(maxsize=1024)
def _padding_with_edge(shape: Shape, amounts: Shape, mode: str) -> Resample:
    count = len(amounts) // 2
    if count not in (1, 2, 3) or len(shape) - count not in (1, 2):
        raise NotImplementedError(
            f"Padding size {len(amounts)} is not supported for {len(shape)}D input tensor.\n"
            f"The mode {mode!r} pads up to three axes: all that come after the channels, or after batch and channels."
        )
    padded = _padded_shape(shape, amounts, mode)
    if 0 in shape[-count:] or (mode != "circular" and not any(padded[-count:])):
        raise RuntimeError(f"The input {list(shape)} is too small: padding by {amounts} leaves no edge to {mode}.")
    axes = tuple(PaddedAxis(shape[axis], padded[axis], before, mode) for axis, before, _ in _by_axis(amounts)[::-1])
    if mode == "circular":
        return named(Resample, "CopySlices")(axes, None, None)
    name = f"{'Reflection' if mode == 'reflect' else 'Replication'}Pad{count}DBackward0"
    return named(Resample, name)(axes, "input", "input")


@public
def pad(input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Tensor:
    """A copy with a border. `pad` is (before, after) for the last axis, then for the one before it, and so on.

    The border is `value`, or with `mode` it is the tensor's own edge: "reflect", "replicate" or "circular".

    >>> F.pad(ones(1, 2), (1, 0, 0, 1))
    tensor([[0., 1., 1.],
            [0., 0., 0.]])
    """
    amounts = shapes.sequence(pad, "pad")
    if len(amounts) % 2 or len(amounts) > 2 * checks.tensor(input)._metadata.ndim:
        raise RuntimeError(
            f"Padding length must be divisible by 2, and at most twice the tensor's {input.ndim} dimensions"
        )
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise NotImplementedError(f"Unrecognized padding mode {mode}")
    if value and mode != "constant":
        raise RuntimeError(f'Padding mode "{mode}" doesn\'t take in value argument')
    if mode == "constant":
        return apply(ConstantPadNdBackward0(amounts), input, type_info.fitted(checks.number(value or 0), input.dtype))
    return apply(_padding_with_edge(input._metadata.shape, amounts, mode), input)
