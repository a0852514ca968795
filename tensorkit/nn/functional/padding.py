"""Adding a border."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ... import shapes, type_info
from ...boundary import public
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Number, Shape
from ...ops import checks
from ...ops.creation.ranges import arange
from ...ops.unported.apply import apply
from ...ops.unported.node import Node


def _by_axis(amounts: Shape) -> list[tuple[int, int, int]]:
    """(axis, before, after), from the last axis backwards."""
    return [(-1 - pair, amounts[2 * pair], amounts[2 * pair + 1]) for pair in range(len(amounts) // 2)]


class ConstantPadNdBackward0(Node):
    amounts: Shape
    value: Number

    def forward(self, xp: Namespace, input: Array) -> Array:
        for axis, before, after in _by_axis(self.amounts):
            input = xp.moveaxis(input, axis, 0)
            kept = input[max(-before, 0) : len(input) + min(after, 0)]  # a negative amount cuts off
            front = xp.full((max(before, 0), *input.shape[1:]), self.value, input.dtype)
            back = xp.full((max(after, 0), *input.shape[1:]), self.value, input.dtype)
            input = xp.moveaxis(xp.concatenate([front, kept, back]), 0, axis)
        return input

    def grad_input(self, grad: Tensor) -> Tensor:
        return pad(grad, [-each for each in self.amounts])


def _with_own_edge(input: Tensor, axis: int, before: int, after: int, mode: str) -> Tensor:
    """Each place outside the tensor copies one inside it."""
    size = input.size(axis)
    places = arange(-before, size + after, device=input.device)
    if mode == "reflect":
        sources = size - 1 - (size - 1 - places.abs()).abs()
    elif mode == "replicate":
        sources = places.clamp(0, size - 1)
    else:
        sources = places % size
    return input.index_select(axis, sources)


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
    padded = list(input.shape)
    for axis, before, after in _by_axis(amounts):
        size = input.size(axis)
        most = {"reflect": size - 1, "circular": size}.get(mode, math.inf)
        if size + min(before, 0) + min(after, 0) < 0 or max(before, after) > most:
            raise RuntimeError(
                f"Padding size ({before}, {after}) does not fit the corresponding input dimension, {size}"
            )
        padded[axis] += before + after
    if mode != "constant":
        for axis, before, after in _by_axis(amounts):
            input = _with_own_edge(input, axis, before, after, mode)
        return input
    input._backend.check_room(math.prod(padded) * input.element_size())
    return apply(ConstantPadNdBackward0(amounts, type_info.fitted(checks.number(value or 0), input.dtype)), input)
