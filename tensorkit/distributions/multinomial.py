"""The multinomial distribution."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.tensor import Tensor
from .categorical import Categorical
from .distribution import Distribution


class Multinomial(Distribution):
    """How often each category comes up in `total_count` draws.

    >>> distributions.Multinomial(10, tensor([0.0, 1.0])).sample()
    tensor([ 0., 10.])
    """

    def __init__(self, total_count: int = 1, probs: Tensor | None = None, logits: Tensor | None = None) -> None:
        self.total_count, self._each = total_count, Categorical(probs, logits)
        self.probs, self.batch_shape = self._each.probs, self._each.batch_shape
        self.mean = self.probs * total_count

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        draws = self._each.sample((self.total_count, *sample_shape)).movedim(0, -1)
        counts = self.probs.new_zeros((*sample_shape, *self.probs.shape))
        return counts.scatter_add_(-1, draws, counts.new_ones(draws.shape))
