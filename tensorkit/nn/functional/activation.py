"""Relatives of relu: leaky, rounded off or capped."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.dtypes import Kind
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ...ops import checks
from ...ops.unported.elementwise import Pointwise, pointwise_
from ...ops.unported.shortcuts import unary


class Rectifier(Pointwise):
    kinds = (Kind.FLOAT,)


def _run(node: Rectifier, input: Tensor, inplace: bool) -> Tensor:
    return pointwise_(node, input) if inplace else unary(node, input)


class LeakyReluBackward0(Rectifier):
    slope: float

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input > 0, input, input * self.slope)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad.where(input > 0, grad * self.slope)


@public
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Each element, scaled down where it is negative. A new tensor, unless `inplace`.

    >>> F.leaky_relu(tensor([-1.0, 2.0]), 0.1)
    tensor([-0.1000,  2.0000])
    """
    return _run(LeakyReluBackward0(checks.number(negative_slope)), input, inplace)


class EluBackward0(Rectifier):
    alpha: float

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input > 0, input, self.alpha * xp.expm1(input))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad.where(input > 0, grad * self.alpha * input.clamp(max=0).exp())


@public
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, or `alpha * (exp(x) - 1)` where it is negative. A new tensor, unless `inplace`.

    >>> F.elu(tensor([-1.0, 2.0]))
    tensor([-0.6321,  2.0000])
    """
    return _run(EluBackward0(checks.number(alpha)), input, inplace)


class SiluBackward0(Rectifier):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input / (1 + xp.exp(-input))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.sigmoid() * (1 + input * (1 - input.sigmoid()))


@public
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * sigmoid(input)`. A new tensor, unless `inplace`.

    >>> F.silu(tensor([-1.0, 2.0]))
    tensor([-0.2689,  1.7616])
    """
    return _run(SiluBackward0(), input, inplace)


class SoftplusBackward0(Rectifier):
    beta: float
    threshold: float

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input * self.beta > self.threshold, input, xp.log1p(xp.exp(input * self.beta)) / self.beta)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad.where(input * self.beta > self.threshold, grad * (input * self.beta).sigmoid())


@public
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """`log(1 + exp(input))`: relu with its corner rounded off. A new tensor.

    >>> F.softplus(tensor([-1.0, 2.0]))
    tensor([0.3133, 2.1269])
    """
    return unary(SoftplusBackward0(checks.number(beta), checks.number(threshold)), input)


_ROOT_2_OVER_PI = math.sqrt(2 / math.pi)
_CUBIC = 0.044715  # makes the curve with tanh fit the one with erf


class GeluBackward0(Rectifier):
    uses_tanh: bool

    def forward(self, xp: Namespace, input: Array) -> Array:
        if self.uses_tanh:
            return input / 2 * (1 + xp.tanh(_ROOT_2_OVER_PI * (input + _CUBIC * input * input * input)))
        return input / 2 * (1 + xp.erf(input / math.sqrt(2)))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        if self.uses_tanh:
            curve = (_ROOT_2_OVER_PI * (input + _CUBIC * input**3)).tanh()
            slope = (1 - curve * curve) * _ROOT_2_OVER_PI * (1 + 3 * _CUBIC * input * input)
        else:
            curve, slope = (input / math.sqrt(2)).erf(), _ROOT_2_OVER_PI * (-input * input / 2).exp()
        return grad * (1 + curve + input * slope) / 2


@public
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """Each element times the chance that a standard normal draw is below it. A new tensor.

    >>> F.gelu(tensor([-1.0, 2.0]))
    tensor([-0.1587,  1.9545])
    """
    if approximate not in ("none", "tanh"):
        raise RuntimeError("approximate argument must be either none or tanh.")
    return unary(GeluBackward0(approximate == "tanh"), input)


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
