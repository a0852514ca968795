"""Layers that drop values at random while training, and do nothing after `eval()`."""

from __future__ import annotations

from ...core.tensor import Tensor
from ...ops import checks
from .. import functional as F
from .module import Module
from .showing import settings

__all__ = ["Dropout", "Dropout2d"]


class _Dropout(Module):
    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        self.p, self.inplace = checks.dropout_probability(p), inplace

    def extra_repr(self) -> str:
        return settings(self, "p", "inplace")


class Dropout(_Dropout):
    """Drops each element with probability `p`.

    >>> nn.Dropout(0.5).eval()(ones(1, 2, 1, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)


class Dropout2d(_Dropout):
    """Drops whole channels with probability `p`.

    >>> nn.Dropout2d(0.5).eval()(ones(1, 2, 1, 1)).sum()
    tensor(2.)
    """

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout2d(input, self.p, self.training, self.inplace)
