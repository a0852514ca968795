"""The normal distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.tensor import Tensor
from ..hints import Operand
from .distribution import Distribution, alike


class Normal(Distribution):
    """The bell curve with mean `loc` and standard deviation `scale`.

    >>> distributions.Normal(0.0, 1.0).log_prob(tensor(0.0)).exp()
    tensor(0.3989)
    """

    _shown = ("loc", "scale")

    def __init__(self, loc: Operand, scale: Operand) -> None:
        self.loc, self.scale = alike(loc, scale)
        self.batch_shape = self.loc.shape
        self.mean, self.stddev, self.variance = self.loc, self.scale, self.scale**2
        self._require((self.scale > 0) & ~self.loc.isnan(), "a real loc and a positive scale")

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = self.loc.new_empty((*sample_shape, *self.batch_shape)).normal_()
        return self.loc + noise * self.scale

    def log_prob(self, value: Tensor) -> Tensor:
        return -((value - self.loc) ** 2) / (2 * self.scale**2) - self.scale.log() - math.log(2 * math.pi) / 2

    def cdf(self, value: Tensor) -> Tensor:
        return 0.5 * (1 + ((value - self.loc) / self.scale / math.sqrt(2)).erf())

    def entropy(self) -> Tensor:
        return (1 + math.log(2 * math.pi)) / 2 + self.scale.log()
