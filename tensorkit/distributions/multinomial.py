"""The multinomial distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.tensor import Tensor
from ..ops.creation.ranges import arange
from ..shapes import Size
from .categorical import Categorical
from .distribution import Distribution, off_the_ends


def _log_factorial(counts: Tensor) -> Tensor:
    return counts.new_tensor([math.lgamma(each + 1) for each in counts.flatten().tolist()]).view(counts.shape)


class Multinomial(Distribution):
    """How often each category comes up in `total_count` draws.

    >>> distributions.Multinomial(10, tensor([0.0, 1.0])).sample()
    tensor([ 0., 10.])
    """

    def __init__(
        self,
        total_count: int = 1,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if isinstance(total_count, Tensor | float):
            raise NotImplementedError("total_count must be one int, for the whole batch")
        self.total_count: int = total_count
        self._each: Categorical = Categorical(probs, logits, validate_args)
        super().__init__(self._each.batch_shape, self._each.param_shape[-1:], validate_args)

    @property
    def probs(self) -> Tensor:
        return self._each.probs

    @property
    def logits(self) -> Tensor:
        return self._each.logits

    @property
    def param_shape(self) -> Size:
        return self._each.param_shape

    @property
    def mean(self) -> Tensor:
        return self.probs * self.total_count

    @property
    def variance(self) -> Tensor:
        return self.total_count * self.probs * (1 - self.probs)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        draws = self._each.sample((self.total_count, *sample_shape)).movedim(0, -1)
        counts = self.probs.new_zeros((*sample_shape, *self.probs.shape))
        return counts.scatter_add_(-1, draws, counts.new_ones(draws.shape))

    def log_prob(self, value: Tensor) -> Tensor:
        wanted = f"counts that add up to at most {self.total_count}"
        self._check_value(value, lambda: (value >= 0).all(-1) & (value.sum(-1) <= self.total_count), wanted)
        counts = value.to(self.logits.dtype)
        orders = _log_factorial(counts.sum(-1)) - _log_factorial(counts).sum(-1)  # in which the draws could have come
        return orders + (self.logits.where(counts != 0, 0) * counts).sum(-1)

    def entropy(self) -> Tensor:
        """It needs the mean of log(count!) for each category, whose count follows a binomial distribution."""
        total = self.total_count
        hits = arange(total + 1).to(self.probs)
        log_hits, probs = _log_factorial(hits), off_the_ends(self.probs).unsqueeze(-1)
        log_orders = math.lgamma(total + 1) - log_hits - log_hits.flip(0)
        chances = (log_orders + hits * probs.log() + (total - hits) * (-probs).log1p()).exp()
        return total * self._each.entropy() - math.lgamma(total + 1) + (chances * log_hits).sum((-2, -1))
