"""Layers that drop values at random while training, and do nothing after `eval()`."""

from __future__ import annotations

from ..._tensor import Tensor
from .. import functional as F
from .module import Module
from .showing import settings

__all__ = ["Dropout", "Dropout2d"]


class Dropout(Module):
    """Drops each element with probability `p`.

    >>> nn.Dropout(0.5).eval()(ones(1, 2, 1, 1)).sum()
    tensor(2.)
    """

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        self.p, self.inplace = F.check_probability(p), inplace

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return settings(self, "p", "inplace")


class Dropout2d(Module):
    """Drops whole channels with probability `p`.

    >>> nn.Dropout2d(0.5).eval()(ones(1, 2, 1, 1)).sum()
    tensor(2.)
    """

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        self.p, self.inplace = F.check_probability(p), inplace

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout2d(input, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return settings(self, "p", "inplace")
