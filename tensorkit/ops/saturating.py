"""Activations that flatten out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..boundary import public
from ..hints import Array, Namespace
from . import checks
from .rectifiers import Rectifier, _run
from .shortcuts import unary

if TYPE_CHECKING:
    from .._tensor import Tensor


class HardtanhBackward0(Rectifier):
    low: float
    high: float

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.minimum(xp.maximum(input, self.low), self.high)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad.where((input > self.low) & (input < self.high), 0)


@public
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, kept between two bounds. A new tensor, unless `inplace`.

    >>> F.hardtanh(tensor([-3.0, 0.5]))
    tensor([-1.0000,  0.5000])
    """
    if min_val > max_val:
        raise ValueError("min_val cannot be greater than max_val")
    return _run(HardtanhBackward0(checks.number(min_val), checks.number(max_val)), input, inplace)


@public
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """`relu`, but at most 6. A new tensor, unless `inplace`.

    >>> F.relu6(tensor([-1.0, 9.0]))
    tensor([0., 6.])
    """
    return hardtanh(input, 0.0, 6.0, inplace)


class LogSigmoidBackward0(Rectifier):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.minimum(input, 0) - xp.log1p(xp.exp(-abs(input)))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (-input).sigmoid()


@public
def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(input))`, which stays finite far below 0. A new tensor.

    >>> F.logsigmoid(tensor([-200.0, 0.0]))
    tensor([-200.0000,   -0.6931])
    """
    return unary(LogSigmoidBackward0(), input)
