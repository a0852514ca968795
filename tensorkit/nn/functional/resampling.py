"""Making an axis longer or shorter, so that each new element is a weighted sum of a few old ones.

Interpolation, adaptive averaging and padding with a tensor's own edge differ only in which ones, and in the weights.
"""

from __future__ import annotations

import dataclasses
from typing import Any, Literal

from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Shape
from ...memory_order import suggested_for
from ...ops.indexing.selection import add_at
from ...ops.tables import table


@dataclasses.dataclass(frozen=True)
class Axis:
    old_size: int
    new_size: int

    def taps(self, xp: Namespace, precision: str) -> tuple[Array, ...]:
        """For each new element, the index of the old one that it copies.

        Or else the indices of several, and their weights, both in the shape (tap, new element).
        """
        raise NotImplementedError


class Resampling(Op):
    axes: tuple[Axis, ...]  # the input's last ones
    is_predictable = True

    @table
    def tables(self, xp: Namespace) -> tuple[Array, ...]:
        precision = "float64" if self.result.dtype.itemsize == 8 else "float32"
        return tuple(array for axis in self.axes for array in axis.taps(xp, precision))

    def steps(self) -> list[tuple[int, Axis, Array, Array | None]]:
        """Each axis, from the last, with its dim, its indices and any weights, lined up with what they scale."""
        tables, steps = list(self.tables), []
        for behind, axis in enumerate(reversed(self.axes)):
            weights = tables.pop() if tables[-1].ndim == 2 else None
            if weights is not None:
                weights = weights.reshape(*weights.shape, *[1] * behind)
            steps.append((self.result.ndim - 1 - behind, axis, tables.pop(), weights))
        return steps


class Resample(Resampling):
    # Whose channels-last format is kept, as PyTorch chooses it for each mode. With None, it is row-major.
    result_like: Literal["input"] | None
    gradient_like: Literal["input", "grad"] | None

    def rule(self, input: Metadata) -> Metadata:
        shape = (*input.shape[: -len(self.axes)], *[axis.new_size for axis in self.axes])
        return input.new(shape, strides=suggested_for(input, shape) if self.result_like else None)

    def forward(self, xp: Namespace, input: Array) -> Array:
        for dim, _, indices, weights in self.steps():
            input = xp.take(input, indices, dim)
            if weights is not None:
                input = xp.add.reduce(input * weights, dim)
                if not self.result.dtype.is_floating_point:  # an image of bytes, which must not wrap around
                    input = xp.clamp(xp.floor(input + 0.5), 0, 255)
        return input

    def grad_input(self, grad: Tensor) -> Tensor:
        like = self.inputs[0] if self.gradient_like == "input" else grad._metadata
        strides = suggested_for(like, self.input_shape) if self.gradient_like else None
        return apply(ResampleGradient(self.axes, strides), grad)


class ResampleGradient(Resampling):
    """Each new element's gradient goes back to the old ones that made it, by the same weights."""

    strides: Shape | None
    node_name = "UpsampleBackwardBackward0"

    def rule(self, upstream: Metadata) -> Metadata:
        shape = (*upstream.shape[: -len(self.axes)], *[axis.old_size for axis in self.axes])
        return upstream.new(shape, strides=self.strides)

    def forward(self, xp: Namespace, upstream: Array) -> Array:
        for dim, axis, indices, weights in self.steps():
            before: tuple[Any, ...] = (slice(None),) * dim
            shares = upstream if weights is None else upstream[*before, None] * weights
            upstream = xp.zeros((*upstream.shape[:dim], axis.old_size, *upstream.shape[dim + 1 :]), upstream.dtype)
            add_at(xp, upstream, (*before, indices), shares)
        return upstream

    def grad_upstream(self, grad: Tensor) -> Tensor:
        return apply(Resample(self.axes, "input", "grad"), grad)
