"""The categorical distribution."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.tensor import Tensor
from ..ops.creation.ranges import arange
from ..shapes import Size
from .distribution import Distribution, alike, computed_once, off_the_ends


class Categorical(Distribution):
    """An index along the last axis, drawn in proportion to `probs`, or to the softmax of `logits`.

    >>> distributions.Categorical(tensor([0.0, 0.0, 5.0])).sample()
    tensor(2)
    """

    has_enumerate_support = True

    def __init__(
        self, probs: Tensor | None = None, logits: Tensor | None = None, validate_args: bool | None = None
    ) -> None:
        given = self._one_of(probs, logits)
        if not isinstance(given, Tensor) or not given.ndim:
            raise ValueError(f"`{self._shown[0]}` must be a tensor with at least one dimension.")
        super().__init__(given.shape[:-1], validate_args=validate_args)
        if logits is None:
            self.probs = given / given.sum(-1, keepdim=True)
            self._require(lambda: self.probs >= 0, "probabilities that are neither negative nor nan")
        else:
            self.logits = given - given.logsumexp(-1, keepdim=True)
            self._require(lambda: ~self.logits.isnan(), "real logits")

    @computed_once
    def probs(self) -> Tensor:
        return self.logits.softmax(-1)

    @computed_once
    def logits(self) -> Tensor:
        return off_the_ends(self.probs).log()

    @property
    def param_shape(self) -> Size:
        return Size(getattr(self, self._shown[0]).shape)

    @property
    def mode(self) -> Tensor:
        return self.probs.argmax(-1)

    @property
    def mean(self) -> Tensor:
        return self.probs.new_full(self.batch_shape, math.nan)  # The indices are only names.

    @property
    def variance(self) -> Tensor:
        return self.mean

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        draws = self.probs.reshape(-1, self.probs.shape[-1]).multinomial(math.prod(sample_shape), True)
        return draws.t().reshape((*sample_shape, *self.batch_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        count = self.param_shape[-1]
        self._check_value(value, lambda: (value >= 0) & (value < count) & (value % 1 == 0), "indices of its categories")
        index, logits = alike(value.long().unsqueeze(-1), self.logits)
        return logits.gather(-1, index[..., :1]).squeeze(-1)

    def entropy(self) -> Tensor:
        return -(self.logits.masked_fill(self.probs == 0, 0) * self.probs).sum(-1)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._for_each_in_batch(arange(self.param_shape[-1], device=self.probs.device), expand)
