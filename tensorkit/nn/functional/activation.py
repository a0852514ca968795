"""Activation functions: relu and its relatives, which are leaky, rounded off or capped, and softmax."""

from __future__ import annotations

import math

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array, Namespace
from ...ops import checks
from ...ops.pointwise.activations import ReluBackward0
from ...ops.pointwise.softmax import LogSoftmaxBackward0, SoftmaxBackward0

__all__ = [
    "elu",
    "gelu",
    "hardtanh",
    "leaky_relu",
    "log_softmax",
    "logsigmoid",
    "relu",
    "relu6",
    "silu",
    "softmax",
    "softplus",
]


@public
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element, or 0 where it is negative. A new tensor, unless `inplace`.

    >>> F.relu(tensor([-1.0, 2.0]))
    tensor([0., 2.])
    """
    run = apply_ if inplace else apply
    return run(ReluBackward0(), input)


class Rectifier(Pointwise):
    kinds = (Kind.FLOAT,)


class LeakyReluBackward0(Rectifier):
    scalars = ("negative_slope",)

    def forward(self, xp: Namespace, input: Array, negative_slope: float) -> Array:
        return xp.where(input > xp.constant(0, input.dtype), input, input * negative_slope)

    def grad_input(self, grad: Tensor, input: Tensor, negative_slope: float) -> Tensor:
        return grad.where(input > 0, grad * negative_slope)


@public
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Each element, scaled down where it is negative. A new tensor, unless `inplace`.

    >>> F.leaky_relu(tensor([-1.0, 2.0]), 0.1)
    tensor([-0.1000,  2.0000])
    """
    run = apply_ if inplace else apply
    return run(LeakyReluBackward0(), input, checks.number(negative_slope))


class EluBackward0(Rectifier):
    scalars = ("alpha",)

    def forward(self, xp: Namespace, input: Array, alpha: float) -> Array:
        return xp.where(input > xp.constant(0, input.dtype), input, alpha * xp.expm1(input))

    def grad_input(self, grad: Tensor, input: Tensor, alpha: float) -> Tensor:
        return grad.where(input > 0, grad * alpha * input.clamp(max=0).exp())


@public
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, or `alpha * (exp(x) - 1)` where it is negative. A new tensor, unless `inplace`.

    >>> F.elu(tensor([-1.0, 2.0]))
    tensor([-0.6321,  2.0000])
    """
    run = apply_ if inplace else apply
    return run(EluBackward0(), input, checks.number(alpha))


class SiluBackward0(Rectifier):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input / (xp.constant(1, input.dtype) + xp.exp(-input))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * input.sigmoid() * (1 + input * (1 - input.sigmoid()))


@public
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * sigmoid(input)`. A new tensor, unless `inplace`.

    >>> F.silu(tensor([-1.0, 2.0]))
    tensor([-0.2689,  1.7616])
    """
    run = apply_ if inplace else apply
    return run(SiluBackward0(), input)


class SoftplusBackward0(Rectifier):
    scalars = ("beta", "threshold")

    def forward(self, xp: Namespace, input: Array, beta: float, threshold: float) -> Array:
        scaled = input * (factor := xp.scalar(input.dtype, beta))
        return xp.where(scaled > threshold, input, xp.log1p(xp.exp(scaled)) / factor)

    def grad_input(self, grad: Tensor, input: Tensor, beta: float, threshold: float) -> Tensor:
        return grad.where(input * beta > threshold, grad * (input * beta).sigmoid())


@public
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """`log(1 + exp(input))`: relu with its corner rounded off. A new tensor.

    >>> F.softplus(tensor([-1.0, 2.0]))
    tensor([0.3133, 2.1269])
    """
    return apply(SoftplusBackward0(), input, checks.number(beta), checks.number(threshold))


_ROOT_2_OVER_PI = math.sqrt(2 / math.pi)
_CUBIC = 0.044715  # makes the curve with tanh fit the one with erf


class GeluBackward0(Rectifier):
    """`input * (1 + curve) / 2`, where the curve rises from -1 to 1."""

    uses_tanh: bool

    def forward(self, xp: Namespace, input: Array) -> Array:
        result = _gelu_curve(xp, input, self.uses_tanh)
        result += xp.constant(1, input.dtype)
        result *= input / xp.constant(2, input.dtype)
        return result

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return apply(GeluBackwardBackward0(self.uses_tanh), grad, input)


def _gelu_curve(xp: Namespace, input: Array, uses_tanh: bool) -> Array:
    if uses_tanh:
        return xp.tanh(_ROOT_2_OVER_PI * (input + _CUBIC * input * input * input))
    return xp.erf(input / xp.constant(math.sqrt(2), input.dtype))


class GeluBackwardBackward0(Rectifier):
    """The derivative of gelu as one operation."""

    uses_tanh: bool

    def forward(self, xp: Namespace, upstream: Array, input: Array) -> Array:
        curve = _gelu_curve(xp, input, self.uses_tanh)
        if self.uses_tanh:
            derivative = (1 - curve * curve) * _ROOT_2_OVER_PI * (1 + 3 * _CUBIC * input * input)
        else:
            derivative = _ROOT_2_OVER_PI * xp.exp(input * input * -0.5)
        derivative *= input
        curve += 1
        curve += derivative
        curve *= 0.5
        return upstream * curve

    def grad_upstream(self, grad: Tensor, input: Tensor) -> Tensor:
        return apply(GeluBackwardBackward0(self.uses_tanh), grad, input)

    def grad_input(self, grad: Tensor, upstream: Tensor, input: Tensor) -> Tensor:
        square = input * input
        if not self.uses_tanh:
            return grad * upstream * _ROOT_2_OVER_PI * (square * -0.5).exp() * (1 - square / 2)
        curve = (_ROOT_2_OVER_PI * input * (1 + _CUBIC * square)).tanh()
        inner = _ROOT_2_OVER_PI * (1 + 3 * _CUBIC * square)  # the derivative of what goes into tanh
        bend = 3 * _ROOT_2_OVER_PI * _CUBIC * square - input * curve * inner * inner
        return grad * upstream * (1 - curve * curve) * (inner + bend)


@public
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """Each element times the chance that a standard normal draw is below it. A new tensor.

    >>> F.gelu(tensor([-1.0, 2.0]))
    tensor([-0.1587,  1.9545])
    """
    if approximate not in ("none", "tanh"):
        raise RuntimeError("approximate argument must be either none or tanh.")
    return apply(GeluBackward0(approximate == "tanh"), input)


class HardtanhBackward0(Rectifier):
    scalars = ("min_val", "max_val")

    def forward(self, xp: Namespace, input: Array, min_val: float, max_val: float) -> Array:
        return xp.clamp(input, min_val, max_val)

    def grad_input(self, grad: Tensor, input: Tensor, min_val: float, max_val: float) -> Tensor:
        return grad.where((input > min_val) & (input < max_val), 0)


@public
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, kept between two bounds. A new tensor, unless `inplace`.

    >>> F.hardtanh(tensor([-3.0, 0.5]))
    tensor([-1.0000,  0.5000])
    """
    if min_val > max_val:
        raise ValueError("min_val cannot be greater than max_val")
    run = apply_ if inplace else apply
    return run(HardtanhBackward0(), input, checks.number(min_val), checks.number(max_val))


@public
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """`relu`, but at most 6. A new tensor, unless `inplace`.

    >>> F.relu6(tensor([-1.0, 9.0]))
    tensor([0., 6.])
    """
    run = apply_ if inplace else apply
    return run(HardtanhBackward0(), input, 0.0, 6.0)


class LogSigmoidBackward0(Rectifier):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.minimum(input, xp.constant(0, input.dtype)) - xp.log1p(xp.exp(-abs(input)))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad * (-input).sigmoid()


@public
def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(input))`, which stays finite far below 0. A new tensor.

    >>> F.logsigmoid(tensor([-200.0, 0.0]))
    tensor([-200.0000,   -0.6931])
    """
    return apply(LogSigmoidBackward0(), input)


def _implicit_dim(name: str, input: Tensor) -> int:
    warn(f"Implicit dimension choice for {name} has been deprecated. Say which axis holds the classes, with dim=.")
    return 0 if input.ndim in (0, 1, 3) else 1


@public
def softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`. A new tensor.

    >>> F.softmax(tensor([1.0, 1.0]), dim=0)
    tensor([0.5000, 0.5000])
    """
    op = SoftmaxBackward0(_implicit_dim("softmax", input) if dim is None else shapes.whole(dim, "dim"))
    return apply(op, input if dtype is None else input.to(dtypes.parse(dtype)))


@public
def log_softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The logarithm of `softmax`. A new tensor.

    >>> F.log_softmax(tensor([1.0, 1.0]), dim=0)
    tensor([-0.6931, -0.6931])
    """
    op = LogSoftmaxBackward0(_implicit_dim("log_softmax", input) if dim is None else shapes.whole(dim, "dim"))
    return apply(op, input if dtype is None else input.to(dtypes.parse(dtype)))
