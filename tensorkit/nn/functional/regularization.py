"""Setting values to 0 at random, so that a network cannot lean on any one of them."""

from __future__ import annotations

from ... import _tensor
from ...boundary import public
from ...core.tensor import Tensor
from ...ops import checks


def _drops_nothing(input: Tensor, p: float, training: bool) -> bool:
    return checks.dropout_probability(p) == 0 or not training or not checks.tensor(input).numel()


def _drop(input: Tensor, blank: Tensor, p: float, inplace: bool) -> Tensor:
    checks.floating(input, f"result type Float can't be cast to the desired output type {input.dtype._old_name}")
    # Scaling the survivors up keeps the average as it was, so nothing needs to change for evaluation.
    mask = blank.zero_() if p == 1 else blank.bernoulli_(1 - p).div_(1 - p)
    return input.mul_(mask) if inplace else input * mask


@public
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Set each element to 0 with probability `p`, and scale the rest up. A new tensor, or the input if not training.

    >>> _ = manual_seed(0)
    >>> F.dropout(ones(6))
    tensor([0., 0., 2., 0., 0., 0.])
    """
    if _drops_nothing(input, p, training):
        return input
    return _drop(input, _tensor.blank_like(input), p, inplace)


@public
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, but on whole channels. A new tensor, or the input if not training.

    >>> F.dropout2d(ones(1, 2, 1, 1), p=1.0).sum()
    tensor(0.)
    """
    if _drops_nothing(input, p, training):
        return input
    one_for_each_channel = input.new_empty(len(input), input.size(1), *[1] * (input.ndim - 2))
    return _drop(input, one_for_each_channel, p, inplace)
