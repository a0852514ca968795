"""Setting values to 0 at random, so that a network cannot lean on any one of them."""

from __future__ import annotations

import numpy as np

from ...boundary import public
from ...core.basic_ops import Full, MulBackward0
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...hints import Array
from ...ops import checks
from ...ops.random.draws import Bernoulli
from ...random import Generator

__all__ = ["dropout", "dropout2d"]


class DropoutMask(Bernoulli):
    """1 / p with probability p, or else 0. That keeps the average as it was, so nothing changes for evaluation."""

    def draw(self, generator: Generator, count: int, p: float) -> Array:
        return np.divide(super().draw(generator, count, p), p, dtype=self.precision.dtype)


def _drops_nothing(input: Tensor, p: float, training: bool) -> bool:
    return checks.dropout_probability(p) == 0 or not training or not checks.tensor(input)._metadata.numel


def _drop(input: Tensor, like: Metadata, p: float, inplace: bool) -> Tensor:
    if not like.dtype.is_floating_point:
        checks.floating(input, f"result type Float can't be cast to the desired output type {like.dtype._old_name}")
    mask = apply(Full(like), 0) if p == 1 else apply(DropoutMask(like, None), float(1 - p))
    return input.mul_(mask) if inplace else apply(MulBackward0(), input, mask)


@public
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Set each element to 0 with probability `p`, and scale the rest up. A new tensor, or the input if not training.

    >>> _ = manual_seed(0)
    >>> F.dropout(ones(6))
    tensor([0., 0., 2., 0., 0., 0.])
    """
    if _drops_nothing(input, p, training):
        return input
    return _drop(input, input._metadata.preserved, p, inplace)


@public
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, but on whole channels. A new tensor, or the input if not training.

    >>> F.dropout2d(ones(1, 2, 1, 1), p=1.0).sum()
    tensor(0.)
    """
    if _drops_nothing(input, p, training):
        return input
    one_for_each_channel = input._metadata.new((len(input), input.size(1), *[1] * (input.ndim - 2)))
    return _drop(input, one_for_each_channel, p, inplace)
