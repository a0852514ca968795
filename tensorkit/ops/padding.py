"""Adding a border."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import dtypes, shapes
from ..autograd.node import Node
from ..boundary import public
from ..hints import Array, Namespace, Number, Shape
from . import checks
from .apply import apply

if TYPE_CHECKING:
    from .._tensor import Tensor


class ConstantPadNdBackward0(Node):
    amounts: Shape
    value: Number

    def forward(self, xp: Namespace, input: Array) -> Array:
        for axis, (before, after) in enumerate(zip(self.amounts[::2], self.amounts[1::2], strict=True), 1):
            input = xp.moveaxis(input, -axis, 0)
            kept = input[max(-before, 0) : len(input) + min(after, 0)]
            borders = [xp.full((max(each, 0), *input.shape[1:]), self.value, input.dtype) for each in (before, after)]
            input = xp.moveaxis(xp.concatenate([borders[0], kept, borders[1]]), 0, -axis)
        return input

    def grad_input(self, grad: Tensor) -> Tensor:
        return pad(grad, [-each for each in self.amounts])


@public
def pad(input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Tensor:
    """A copy with a border. `pad` is (before, after) for the last axis, then for the one before it, and so on.

    The border is `value`, or with `mode` it is the tensor's own edge: "reflect", "replicate" or "circular".

    >>> F.pad(ones(1, 2), (1, 0, 0, 1))
    tensor([[0., 1., 1.],
            [0., 0., 0.]])
    """
    amounts = shapes.sequence(pad, "pad")
    if len(amounts) % 2 or len(amounts) > 2 * checks.tensor(input).ndim:
        raise RuntimeError(
            f"Padding length must be divisible by 2, and at most twice the tensor's {input.ndim} dimensions"
        )
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise NotImplementedError(f"Unrecognised padding mode {mode}")
    if value and mode != "constant":
        raise RuntimeError(f'Padding mode "{mode}" doesn\'t take in value argument')
    for axis, (before, after) in enumerate(zip(amounts[::2], amounts[1::2], strict=True), 1):
        size = input.size(-axis)
        most = {"reflect": size - 1, "circular": size}.get(mode, math.inf)
        if size + min(before, 0) + min(after, 0) < 0 or max(before, after) > most:
            raise RuntimeError(
                f"Padding size ({before}, {after}) does not fit the corresponding input dimension, {size}"
            )
        if mode != "constant":
            places = input.new_tensor(range(-before, size + after), dtype=dtypes.int64)
            sources = {
                "reflect": size - 1 - (size - 1 - places.abs()).abs(),
                "replicate": places.clamp(0, size - 1),
                "circular": places % size,
            }
            input = input.index_select(-axis, sources[mode])
    if mode != "constant":
        return input
    padded = [input.size(-axis) + sum(amounts[2 * axis - 2 : 2 * axis]) for axis in range(1, input.ndim + 1)]
    input._backend.check_room(math.prod(padded) * input.element_size())
    return apply(ConstantPadNdBackward0(amounts, dtypes.fitted(checks.number(value or 0), input.dtype)), input)
