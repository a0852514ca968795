"""Cutting images into patches, and keeping the largest element of each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..autograd.node import Node
from ..boundary import public
from ..hints import Array, Ints, Namespace
from .apply import apply
from .joining import stack
from .pooling import _batched
from .windows import Window, per_axis

if TYPE_CHECKING:
    from .._tensor import Tensor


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
    given = {"kernel_size": kernel_size, "stride": stride, "padding": padding, "dilation": dilation}
    kernel, step, border, gaps = (per_axis(each, 2, name) for name, each in given.items())
    window = Window(_batched(input)[2:], kernel, step, border, gaps)
    if min(window.positions) < 1:
        raise RuntimeError(f"A window of {list(window.reach)} does not fit into {list(window.size)}.")
    window.check_room(input)
    node = Im2ColBackward0(window)
    return apply(node, input) if input.ndim == 4 else apply(node, input.unsqueeze(0)).squeeze(0)


@public
def adaptive_max_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The largest element of whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_max_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[5., 7.]]])
    """
    wanted = output_size if isinstance(output_size, Sequence) else (output_size, output_size)
    for dim, size, given in zip((-1, -2), reversed(_batched(input)[2:]), reversed(wanted), strict=True):
        count = size if given is None else given
        spans = [(each * size // count, -(-(each + 1) * size // count)) for each in range(count)]
        input = stack([input.narrow(dim, start, end - start).max(dim).values for start, end in spans], dim)
    return input
