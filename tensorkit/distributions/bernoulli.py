"""The Bernoulli distribution."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.tensor import Tensor
from ..hints import Operand
from ..nn.functional.loss import binary_cross_entropy_with_logits
from .distribution import TINY, Distribution, alike


class Bernoulli(Distribution):
    """1 with the probability `probs`, and otherwise 0.

    >>> distributions.Bernoulli(1.0).sample((3,))
    tensor([1., 1., 1.])
    """

    def __init__(self, probs: Operand | None = None, logits: Operand | None = None) -> None:
        (given,) = alike(self._one_of(probs, logits))
        if logits is None:
            self.probs, self.logits = given, given.logit(TINY)
        else:
            self.probs, self.logits = given.sigmoid(), given
        self.batch_shape, self.mean = given.shape, self.probs
        self._require((self.probs >= 0) & (self.probs <= 1), "probabilities from 0 to 1")

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.probs.detach().expand((*sample_shape, *self.batch_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Tensor:
        self._require((value == 0) | (value == 1), "values of 0 or 1")
        logits, value = alike(self.logits, value)
        return -binary_cross_entropy_with_logits(logits, value, reduction="none")

    def entropy(self) -> Tensor:
        return binary_cross_entropy_with_logits(self.logits, self.probs, reduction="none")
