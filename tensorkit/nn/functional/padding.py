"""Adding a border."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...data_types import type_info
from ...hints import Array, Namespace, Number, Shape
from ...ops import checks
from ...ops.indexing.gather_scatter import IndexSelectBackward0
from ...ops.tables import FromTable, table

__all__ = ["pad"]


def _by_axis(amounts: Shape) -> list[tuple[int, int, int]]:
    """(axis, before, after), from the last axis backwards."""
    return [(-1 - pair, amounts[2 * pair], amounts[2 * pair + 1]) for pair in range(len(amounts) // 2)]


@functools.lru_cache(maxsize=1024)
def _padded_shape(shape: Shape, amounts: Shape, mode: str) -> Shape:
    padded = list(shape)
    for axis, before, after in _by_axis(amounts):
        size = shape[axis]
        most = {"reflect": size - 1, "circular": size}.get(mode, math.inf)
        if size + min(before, 0) + min(after, 0) < 0 or max(before, after) > most:
            raise RuntimeError(
                f"Padding size ({before}, {after}) does not fit the corresponding input dimension, {size}"
            )
        padded[axis] += before + after
    return tuple(padded)


class ConstantPadNdBackward0(Op):
    amounts: Shape
    scalars = ("value",)

    def rule(self, input: Metadata, value: Metadata) -> Metadata:
        result, axes = input.new(_padded_shape(input.shape, self.amounts, "constant")), _by_axis(self.amounts)[::-1]
        # A negative amount cuts off some of the input, and a positive one leaves some of the result as border.
        self.kept = ..., *[slice(max(-before, 0), input.shape[axis] + min(after, 0)) for axis, before, after in axes]
        self.inside = ..., *[slice(max(before, 0), result.shape[axis] - max(after, 0)) for axis, before, after in axes]
        return result

    def forward(self, xp: Namespace, input: Array, value: Number) -> Array:
        result = xp.empty(self.result.shape, input.dtype)
        xp.fill(result, value)
        result[self.inside] = input[self.kept]
        return result

    def grad_input(self, grad: Tensor) -> Tensor:
        return pad(grad, [-each for each in self.amounts])


class PaddingIndices(FromTable):
    """For each place along a padded axis, the index of the element that it copies."""

    size: int
    before: int
    after: int
    mode: str

    @table
    def values(self, xp: Namespace) -> Array:
        places, last = xp.arange(-self.before, self.size + self.after), self.size - 1
        if self.mode == "reflect":
            return last - abs(last - abs(places))
        return xp.minimum(xp.maximum(places, 0), last) if self.mode == "replicate" else places % self.size


@functools.lru_cache(maxsize=1024)
def _padding_indices(input: Metadata, amounts: Shape, mode: str) -> list[tuple[int, PaddingIndices]]:
    padded = _padded_shape(input.shape, amounts, mode)
    return [
        (axis, PaddingIndices(input.new((padded[axis],), dtypes.int64), input.shape[axis], before, after, mode))
        for axis, before, after in _by_axis(amounts)
    ]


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
        raise NotImplementedError(f"Unrecognised padding mode {mode}")
    if value and mode != "constant":
        raise RuntimeError(f'Padding mode "{mode}" doesn\'t take in value argument')
    if mode == "constant":
        return apply(ConstantPadNdBackward0(amounts), input, type_info.fitted(checks.number(value or 0), input.dtype))
    for axis, indices in _padding_indices(input._metadata, amounts, mode):
        input = apply(IndexSelectBackward0(axis), input, apply(indices))
    return input
