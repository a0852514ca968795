"""The categorical distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.tensor import Tensor
from .distribution import TINY, Distribution, alike


class Categorical(Distribution):
    """An index along the last axis, drawn in proportion to `probs`, or to the softmax of `logits`.

    >>> distributions.Categorical(tensor([0.0, 0.0, 5.0])).sample()
    tensor(2)
    """

    def __init__(self, probs: Tensor | None = None, logits: Tensor | None = None) -> None:
        given = self._one_of(probs, logits)
        if not isinstance(given, Tensor) or not given.ndim:
            raise ValueError(f"`{self._shown[0]}` must be a tensor with at least one dimension.")
        if logits is None:
            self.probs = given / given.sum(-1, keepdim=True)
            self.logits = self.probs.clamp(TINY, 1 - TINY).log()
        else:
            self.logits = given - given.logsumexp(-1, keepdim=True)
            self.probs = self.logits.softmax(-1)
        self.batch_shape = given.shape[:-1]
        self._require(self.probs >= 0, "probabilities that are neither negative nor nan")

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        draws = self.probs.reshape(-1, self.probs.shape[-1]).multinomial(math.prod(sample_shape), True)
        return draws.t().reshape((*sample_shape, *self.batch_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        self._require((value >= 0) & (value < self.probs.shape[-1]) & (value % 1 == 0), "indices of its categories")
        index, logits = alike(value.long().unsqueeze(-1), self.logits)
        return logits.gather(-1, index[..., :1]).squeeze(-1)

    def entropy(self) -> Tensor:
        return -(self.logits.masked_fill(self.probs == 0, 0) * self.probs).sum(-1)
