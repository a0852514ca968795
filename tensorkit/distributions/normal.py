"""The normal distribution."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence

from ..core.tensor import Tensor
from ..hints import Operand
from .distribution import Distribution, alike


def _standard_quantile(probs: Tensor) -> Tensor:
    """Python's own, for each element. A step of Newton's method leaves it as it is, and gives it its derivative."""
    inverse, ends = statistics.NormalDist().inv_cdf, {0: -math.inf, 1: math.inf}
    found = [inverse(each) if 0 < each < 1 else ends.get(each, math.nan) for each in probs.flatten().tolist()]
    quantile = probs.new_tensor(found).view(probs.shape)
    density = (-(quantile**2) / 2).exp() / math.sqrt(2 * math.pi)
    return quantile + (probs - probs.detach()) / density.where(density > 0, 1)


class Normal(Distribution):
    """The bell curve with mean `loc` and standard deviation `scale`.

    >>> distributions.Normal(0.0, 1.0).log_prob(tensor(0.0)).exp()
    tensor(0.3989)
    """

    has_rsample = True
    _shown = ("loc", "scale")

    def __init__(self, loc: Operand, scale: Operand, validate_args: bool | None = None) -> None:
        self.loc, self.scale = alike(loc, scale)
        super().__init__(self.loc.shape, validate_args=validate_args)
        self._require(lambda: (self.scale > 0) & ~self.loc.isnan(), "a real loc and a positive scale")

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def mode(self) -> Tensor:
        return self.loc

    @property
    def stddev(self) -> Tensor:
        return self.scale

    @property
    def variance(self) -> Tensor:
        return self.scale**2

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = self.loc.new_empty(self._extended_shape(sample_shape)).normal_()
        return self.loc + noise * self.scale

    def log_prob(self, value: Tensor) -> Tensor:
        self._check_value(value, lambda: ~value.isnan(), "real values")
        return -((value - self.loc) ** 2) / (2 * self.scale**2) - self.scale.log() - math.log(2 * math.pi) / 2

    def cdf(self, value: Tensor) -> Tensor:
        self._check_value(value, lambda: ~value.isnan(), "real values")
        return 0.5 * (1 + ((value - self.loc) / self.scale / math.sqrt(2)).erf())

    def icdf(self, value: Tensor) -> Tensor:
        return self.loc + self.scale * _standard_quantile(value)

    def entropy(self) -> Tensor:
        return (1 + math.log(2 * math.pi)) / 2 + self.scale.log()
