"""Setting values to 0 at random, so that a network cannot lean on any one of them."""

from __future__ import annotations

import math

import numpy as np

from ...boundary import public
from ...core.basic_ops import Full, MulBackward0
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array
from ...ops import checks
from ...ops.random.draws import Bernoulli
from ...random import Generator

__all__ = ["alpha_dropout", "dropout", "dropout1d", "dropout2d", "dropout3d", "feature_alpha_dropout"]

_SELU_FLOOR = -1.7580993408473766  # what selu gives far below 0


class DropoutMask(Bernoulli):
    """1 / p with probability p, or else 0. That keeps the average as it was, so nothing changes for evaluation."""

    def draw(self, generator: Generator, count: int, p: float) -> Array:
        return np.divide(super().draw(generator, count, p), p, dtype=self.precision.dtype)


def _drops_nothing(input: Tensor, p: float, training: bool) -> bool:
    return checks.dropout_probability(p) == 0 or not training or not checks.tensor(input)._metadata.numel


def _check_is_float(input: Tensor) -> None:
    if not (dtype := input._metadata.dtype).is_floating_point:
        checks.floating(input, f"result type Float can't be cast to the desired output type {dtype._old_name}")


def _drop(input: Tensor, like: Metadata, p: float, inplace: bool) -> Tensor:
    _check_is_float(input)
    mask = apply(Full(like.new(())), 0) if p == 1 else apply(DropoutMask(like, None), float(1 - p))
    return input.mul_(mask) if inplace else apply(MulBackward0(), input, mask)


def _one_for_each_channel(input: Tensor) -> Metadata:
    if (batch := input._metadata).ndim < 2:
        raise RuntimeError("Feature dropout requires at least 2 dimensions in the input: the batch and the channels")
    return batch.new((*batch.shape[:2], *[1] * (batch.ndim - 2)))


def _drop_channels(input: Tensor, is_batch: bool, p: float, training: bool, inplace: bool) -> Tensor:
    if not is_batch:
        result = _drop_channels(input.unsqueeze(0), True, p, training, inplace)
        return input if inplace else result.squeeze(0)
    return input if _drops_nothing(input, p, training) else _drop(input, _one_for_each_channel(input), p, inplace)


def _drop_to_floor(input: Tensor, like: Metadata, p: float, inplace: bool) -> Tensor:
    """Dropping to selu's floor moves the mean from 0 and the variance from 1. A gain and a shift bring them back."""
    if p == 1:
        return _drop(input, like, p, inplace)
    _check_is_float(input)
    kept = apply(Bernoulli(like, None), float(1 - p))
    gain = 1 / math.sqrt((1 - p) * (1 + p * _SELU_FLOOR**2))
    shift = (1 - kept - p) * (gain * _SELU_FLOOR)
    return input.mul_(kept * gain).add_(shift) if inplace else input * (kept * gain) + shift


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
def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, but on whole channels of a sequence. A new tensor, or the input if not training.

    >>> F.dropout1d(ones(1, 2, 3), p=1.0).sum()
    tensor(0.)
    """
    if checks.tensor(input).ndim not in (2, 3):
        raise RuntimeError(f"dropout1d: Expected 2D or 3D input, but received a {input.ndim}D input")
    return _drop_channels(input, input.ndim == 3, p, training, inplace)


@public
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, but on whole channels of a batch of images. A new tensor, or the input if not training.

    >>> F.dropout2d(ones(1, 2, 1, 1), p=1.0).sum()
    tensor(0.)
    """
    if checks.tensor(input).ndim != 4:
        warn(f"dropout2d: Received a {input.ndim}D input. Its first two axes count as the batch and the channels.")
    return _drop_channels(input, True, p, training, inplace)


@public
def dropout3d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, but on whole channels of a volume. A new tensor, or the input if not training.

    >>> F.dropout3d(ones(1, 2, 1, 1, 1), p=1.0).sum()
    tensor(0.)
    """
    if checks.tensor(input).ndim not in (4, 5):
        warn(f"dropout3d: Received a {input.ndim}D input, and not a volume. Its first axis counts as the channels.")
    return _drop_channels(input, input.ndim == 5, p, training, inplace)


@public
def alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """Dropout to go with selu, which keeps a mean of 0 and a variance of 1. A new tensor, or the input if not training.

    >>> _ = manual_seed(0)
    >>> F.alpha_dropout(ones(3), training=True)
    tensor([-0.7792, -0.7792,  1.6656])
    """
    return input if _drops_nothing(input, p, training) else _drop_to_floor(input, input._metadata.preserved, p, inplace)


@public
def feature_alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """Like `alpha_dropout`, but on whole channels. A new tensor, or the input if not training.

    >>> _ = manual_seed(0)
    >>> F.feature_alpha_dropout(ones(1, 1, 2), training=True)
    tensor([[[-0.7792, -0.7792]]])
    """
    if _drops_nothing(input, p, training):
        return input
    return _drop_to_floor(input, _one_for_each_channel(input), p, inplace)
