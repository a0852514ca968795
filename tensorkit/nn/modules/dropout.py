"""Layers that drop values at random while training, and do nothing after `eval()`."""

from __future__ import annotations

from ...core.tensor import Tensor
from ...ops import checks
from .. import functional as F
from .module import Module
from .showing import settings

__all__ = ["AlphaDropout", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d", "FeatureAlphaDropout"]


class _DropoutNd(Module):
    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        self.p, self.inplace = checks.dropout_probability(p), inplace

    def extra_repr(self) -> str:
        return settings(self, "p", "inplace")


class Dropout(_DropoutNd):
    """Drops each element with probability `p`.

    >>> nn.Dropout(0.5).eval()(ones(1, 2, 1, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)


class Dropout1d(_DropoutNd):
    """Drops whole channels of sequences with probability `p`.

    >>> nn.Dropout1d(0.5).eval()(ones(1, 2, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout1d(input, self.p, self.training, self.inplace)


class Dropout2d(_DropoutNd):
    """Drops whole channels of images with probability `p`.

    >>> nn.Dropout2d(0.5).eval()(ones(1, 2, 1, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout2d(input, self.p, self.training, self.inplace)


class Dropout3d(_DropoutNd):
    """Drops whole channels of volumes with probability `p`.

    >>> nn.Dropout3d(0.5).eval()(ones(1, 2, 1, 1, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout3d(input, self.p, self.training, self.inplace)


class AlphaDropout(_DropoutNd):
    """Dropout to go with SELU, which keeps the mean and the variance. As in PyTorch, it never works in place.

    >>> nn.AlphaDropout(0.5).eval()(ones(2)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.alpha_dropout(input, self.p, self.training)


class FeatureAlphaDropout(_DropoutNd):
    """Like AlphaDropout, but on whole channels.

    >>> nn.FeatureAlphaDropout(0.5).eval()(ones(1, 2, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.feature_alpha_dropout(input, self.p, self.training)
