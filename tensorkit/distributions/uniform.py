"""The uniform distribution."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.tensor import Tensor
from ..hints import Operand
from .distribution import Distribution, alike


class Uniform(Distribution):
    """Every value from `low` up to `high` is as likely.

    >>> distributions.Uniform(0.0, 4.0).log_prob(tensor(1.0)).exp()
    tensor(0.2500)
    """

    _shown = ("low", "high")

    def __init__(self, low: Operand, high: Operand) -> None:
        self.low, self.high = alike(low, high)
        self.batch_shape, self.mean = self.low.shape, (self.low + self.high) / 2
        self._require(self.low < self.high, "low < high")

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        fraction = self.low.new_empty((*sample_shape, *self.batch_shape)).uniform_()
        return self.low + fraction * (self.high - self.low)

    def log_prob(self, value: Tensor) -> Tensor:
        self._require((self.low <= value) & (value <= self.high), "values from low to high")
        return (value < self.high).to(self.low).log() - self.entropy()

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()
