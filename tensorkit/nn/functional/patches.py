"""Cutting images into patches."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace
from .windows import Window, over_image

__all__ = ["unfold"]


class Im2ColBackward0(Op):
    window: Window

    def rule(self, input: Metadata) -> Metadata:
        batch, channels = input.shape[:2]
        return input.new((batch, channels * math.prod(self.window.kernel), math.prod(self.window.positions)))

    def forward(self, xp: Namespace, input: Array) -> Array:
        return self.window.gather(self.backend, input).reshape(self.result.shape)

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(Col2ImBackward0(self.window), grad)


class Col2ImBackward0(Op):
    """Puts the patches back. Where they overlap, their values add up."""

    window: Window

    def rule(self, input: Metadata) -> Metadata:
        batch, rows, _ = input.shape
        return input.new((batch, rows // math.prod(self.window.kernel), *self.window.size))

    def forward(self, xp: Namespace, input: Array) -> Array:
        taps = input.reshape(*self.result.shape[:2], math.prod(self.window.kernel), *self.window.positions)
        return self.window.scatter(xp, taps)

    def grad_input(self, grad: Tensor) -> Tensor:
        return apply(Im2ColBackward0(self.window), grad)


@public
def unfold(input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> Tensor:
    """A column for each position of a sliding window, with all that it sees. A copy.

    >>> F.unfold(arange(3.0).view(1, 1, 3), (1, 2))
    tensor([[0., 1.],
            [1., 2.]])
    """
    op = Im2ColBackward0(over_image(input, kernel_size, stride, padding, dilation))
    return apply(op, input) if input.ndim == 4 else apply(op, input.unsqueeze(0)).squeeze(0)
