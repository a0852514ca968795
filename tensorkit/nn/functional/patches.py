"""Cutting images into patches."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace
from ...ops.unported.apply import apply
from ...ops.unported.node import Node
from .windows import Window, over_image


class Im2ColBackward0(Node):
    window: Window

    def forward(self, xp: Namespace, input: Array) -> Array:
        taps = self.window.gather(xp, input)
        return taps.reshape(len(input), math.prod(taps.shape[1:3]), math.prod(self.window.positions))

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(Col2ImBackward0(self.window), grad)


class Col2ImBackward0(Node):
    """Puts the patches back. Where they overlap, their values add up."""

    window: Window

    def forward(self, xp: Namespace, input: Array) -> Array:
        count = math.prod(self.window.kernel)
        return self.window.scatter(
            xp, input.reshape(len(input), input.shape[1] // count, count, *self.window.positions)
        )

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(Im2ColBackward0(self.window), grad)


@public
def unfold(input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> Tensor:
    """A column for each position of a sliding window, with all that it sees. A copy.

    >>> F.unfold(arange(3.0).view(1, 1, 3), (1, 2))
    tensor([[0., 1.],
            [1., 2.]])
    """
    node = Im2ColBackward0(over_image(input, kernel_size, stride, padding, dilation))
    return apply(node, input) if input.ndim == 4 else apply(node, input.unsqueeze(0)).squeeze(0)
