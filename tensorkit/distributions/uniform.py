"""The uniform distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.tensor import Tensor
from ..hints import Operand
from .distribution import Distribution, alike


class Uniform(Distribution):
    """Every value from `low` up to `high` is as likely.

    >>> distributions.Uniform(0.0, 4.0).log_prob(tensor(1.0)).exp()
    tensor(0.2500)
    """

    has_rsample = True
    _shown = ("low", "high")

    def __init__(self, low: Operand, high: Operand, validate_args: bool | None = None) -> None:
        self.low, self.high = alike(low, high)
        super().__init__(self.low.shape, validate_args=validate_args)
        self._require(lambda: self.low < self.high, "low < high")

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def mode(self) -> Tensor:
        return self.high * math.nan  # No value is likelier than the others.

    @property
    def stddev(self) -> Tensor:
        return (self.high - self.low) / math.sqrt(12)

    @property
    def variance(self) -> Tensor:
        return (self.high - self.low) ** 2 / 12

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        fraction = self.low.new_empty(self._extended_shape(sample_shape)).uniform_()
        return self.low + fraction * (self.high - self.low)

    def _check_within(self, value: Tensor) -> None:
        self._check_value(value, lambda: (self.low <= value) & (value <= self.high), "values from low to high")

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_within(value)
        return ((self.low <= value) & (value < self.high)).to(self.low).log() - (self.high - self.low).log()

    def cdf(self, value: Tensor) -> Tensor:
        self._check_within(value)
        return ((value - self.low) / (self.high - self.low)).clamp(0, 1)

    def icdf(self, value: Tensor) -> Tensor:
        return value * (self.high - self.low) + self.low

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()
