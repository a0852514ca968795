"""The Bernoulli distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.tensor import Tensor
from ..hints import Operand
from ..nn.functional.losses.likelihood import binary_cross_entropy_with_logits
from ..ops.creation.ranges import arange
from ..shapes import Size
from .distribution import Distribution, alike, computed_once, off_the_ends


class Bernoulli(Distribution):
    """1 with the probability `probs`, and otherwise 0.

    >>> distributions.Bernoulli(1.0).sample((3,))
    tensor([1., 1., 1.])
    """

    has_enumerate_support = True

    def __init__(
        self, probs: Operand | None = None, logits: Operand | None = None, validate_args: bool | None = None
    ) -> None:
        (given,) = alike(self._one_of(probs, logits))
        super().__init__(given.shape, validate_args=validate_args)
        if logits is None:
            self.probs = given
            self._require(lambda: (given >= 0) & (given <= 1), "probabilities from 0 to 1")
        else:
            self.logits = given
            self._require(lambda: ~given.isnan(), "real logits")

    @computed_once
    def probs(self) -> Tensor:
        return self.logits.sigmoid()

    @computed_once
    def logits(self) -> Tensor:
        probs = off_the_ends(self.probs)
        return probs.log() - (-probs).log1p()

    @property
    def param_shape(self) -> Size:
        return self.batch_shape

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def mode(self) -> Tensor:
        return (self.probs > 0.5).to(self.probs).masked_fill(self.probs == 0.5, math.nan)

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.probs.detach().expand(self._extended_shape(sample_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value, lambda: (value == 0) | (value == 1), "values of 0 or 1")
        logits, value = alike(self.logits, value)
        return -binary_cross_entropy_with_logits(logits, value, reduction="none")

    def entropy(self) -> Tensor:
        return binary_cross_entropy_with_logits(self.logits, self.probs, reduction="none")

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._for_each_in_batch(arange(2).to(self.probs), expand)
