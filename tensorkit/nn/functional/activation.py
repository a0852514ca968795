"""Activation functions that are made of pieces: relu and its relatives, which are leaky, bent or capped."""

from __future__ import annotations

from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...data_types.type_info import fitted
from ...hints import Array, Namespace
from ...ops import checks
from ...ops.pointwise.activations import ReluBackward0, relu_
from .smooth_activation import Activation

__all__ = [
    "celu",
    "elu",
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "leaky_relu",
    "prelu",
    "relu",
    "relu6",
    "relu_",
    "rrelu",
    "selu",
    "softshrink",
    "threshold",
]


@public
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element, or 0 where it is negative. A new tensor, unless `inplace`.

    >>> F.relu(tensor([-1.0, 2.0]))
    tensor([0., 2.])
    """
    run = apply_ if inplace else apply
    return run(ReluBackward0(), input)


class LeakyReluBackward0(Activation):
    scalars = ("negative_slope",)

    def forward(self, xp: Namespace, input: Array, negative_slope: float) -> Array:
        return xp.where(input > xp.constant(0, input.dtype), input, input * negative_slope)

    def grad_input(self, grad: Tensor, input: Tensor, negative_slope: float) -> Tensor:
        return grad.where(input > 0, grad * negative_slope)


class LeakyReluBackward1(LeakyReluBackward0):
    """In place. The result has the input's sign, so the input need not be copied before it is overwritten."""

    def grad_input(self, grad: Tensor, result: Tensor, negative_slope: float) -> Tensor:
        return grad.where(result > 0, grad * negative_slope)


@public
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Each element, scaled down where it is negative. A new tensor, unless `inplace`.

    >>> F.leaky_relu(tensor([-1.0, 2.0]), 0.1)
    tensor([-0.1000,  2.0000])
    """
    slope = checks.number(negative_slope)
    if inplace:
        return apply_(LeakyReluBackward1() if slope >= 0 else LeakyReluBackward0(), input, slope)
    return apply(LeakyReluBackward0(), input, slope)


class PreluKernelBackward0(Activation):
    def forward(self, xp: Namespace, input: Array, weight: Array) -> Array:
        return xp.where(input > 0, input, input * weight)

    def grad_input(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return grad.where(input > 0, grad * weight)

    def grad_weight(self, grad: Tensor, input: Tensor) -> Tensor:
        return (grad * input).masked_fill(input > 0, 0)


@public
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` with a slope that can be learned: one in all, or one for each channel along axis 1. A new tensor.

    >>> F.prelu(tensor([[-1.0, -1.0]]), tensor([0.1, 0.5]))
    tensor([[-0.1000, -0.5000]])
    """
    checks.same_dtype("prelu: Type promoting not supported", input=input, weight=weight)
    channels = input.shape[1] if input.ndim > 1 else 1
    if weight.ndim > 1 or weight.numel() not in (1, channels):
        raise RuntimeError(
            "Mismatch of parameter numbers and input channel size\n"
            f"The weight has shape {list(weight.shape)}. It needs one slope, or one for each of {channels} channels."
        )
    along_channels = [-1 if dim == 1 else 1 for dim in range(input.ndim)]
    return apply(PreluKernelBackward0(), input, weight.view(along_channels))


class RreluWithNoiseBackward0(Activation):
    def rule(self, *inputs: Metadata) -> Metadata:
        return super().rule(*inputs).new()

    def forward(self, xp: Namespace, input: Array, noise: Array) -> Array:
        return input * noise

    def grad_input(self, grad: Tensor, noise: Tensor) -> Tensor:
        return grad * noise


class RreluWithNoiseBackward1(RreluWithNoiseBackward0):
    """In place."""


@public
def rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, inplace: bool = False
) -> Tensor:
    """`leaky_relu` with random slopes in training, and their mean otherwise. A new tensor, unless `inplace`.

    >>> F.rrelu(tensor([-1.0, 2.0]), 0.1, 0.3)
    tensor([-0.2000,  2.0000])
    """
    if lower > upper:
        raise RuntimeError(f"Lower bound should be less than or equal to the upper bound, not {lower} and {upper}")
    leaks, slopes = input <= 0, input.new_ones(input.shape)
    if training and not input.is_meta:
        slopes[leaks] = input.new_empty(int(leaks.sum()), dtype=dtypes.float64).uniform_(lower, upper).to(input.dtype)
    else:
        slopes.masked_fill_(leaks, (lower + upper) / 2)
    if inplace:
        return apply_(RreluWithNoiseBackward1(), input, slopes)
    return apply(RreluWithNoiseBackward0(), input, slopes)


class EluBackward0(Activation):
    scalars = ("alpha", "scale")

    def forward(self, xp: Namespace, input: Array, alpha: float, scale: float) -> Array:
        return xp.where(input > xp.constant(0, input.dtype), scale * input, scale * alpha * xp.expm1(input))

    def grad_input(self, grad: Tensor, input: Tensor, alpha: float, scale: float) -> Tensor:
        return grad * (alpha * scale * input.clamp(max=0).exp()).where(input <= 0, scale)


class EluBackward1(EluBackward0):
    """In place, so the derivative reads the result."""

    def grad_input(self, grad: Tensor, result: Tensor, alpha: float, scale: float) -> Tensor:
        return grad * (result + alpha * scale).where(result <= 0, scale)


def _elu(input: Tensor, alpha: float, scale: float, inplace: bool) -> Tensor:
    if inplace:
        return apply_(EluBackward1() if alpha >= 0 else EluBackward0(), input, alpha, scale)
    return apply(EluBackward0(), input, alpha, scale)


@public
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Each element, or `alpha * (exp(x) - 1)` where it is negative. A new tensor, unless `inplace`.

    >>> F.elu(tensor([-1.0, 2.0]))
    tensor([-0.6321,  2.0000])
    """
    return _elu(input, checks.number(alpha), 1, inplace)


@public
def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """`elu`, scaled so that a standard normal input keeps its mean and variance. A new tensor, unless `inplace`.

    >>> F.selu(tensor([-1.0, 2.0]))
    tensor([-1.1113,  2.1014])
    """
    return _elu(input, alpha=1.6732632423543772, scale=1.0507009873554805, inplace=inplace)


class CeluBackward0(Activation):
    scalars = ("alpha",)

    def forward(self, xp: Namespace, input: Array, alpha: float) -> Array:
        return xp.where(input > 0, input, alpha * xp.expm1(input / alpha))

    def grad_input(self, grad: Tensor, input: Tensor, alpha: float) -> Tensor:
        return grad * (input.clamp(max=0) / alpha).exp()


class CeluBackward1(CeluBackward0):
    """In place, so the derivative reads the result."""

    def grad_input(self, grad: Tensor, result: Tensor, alpha: float) -> Tensor:
        return grad * (result.clamp(max=0) / alpha + 1)


@public
def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`elu`, stretched so that it has no kink whatever `alpha` is. A new tensor, unless `inplace`.

    >>> F.celu(tensor([-1.0, 2.0]), 2.0)
    tensor([-0.7869,  2.0000])
    """
    if (alpha := checks.number(alpha)) == 0:
        raise RuntimeError("alpha cannot be 0 for CELU, which divides by it")
    return apply_(CeluBackward1(), input, alpha) if inplace else apply(CeluBackward0(), input, alpha)


class ThresholdBackward0(Pointwise):
    kinds, scalars = (Kind.INTEGER, Kind.FLOAT), ("threshold", "value")

    def forward(self, xp: Namespace, input: Array, threshold: float, value: float) -> Array:
        return xp.where(input <= xp.scalar(input.dtype, threshold), xp.scalar(input.dtype, value), input)

    def grad_input(self, grad: Tensor, input: Tensor, threshold: float) -> Tensor:
        return grad.masked_fill(input <= threshold, 0)


class ThresholdBackward1(ThresholdBackward0):
    """In place."""


@public
def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """Each element, or `value` where it is not above the threshold. A new tensor, unless `inplace`.

    >>> F.threshold(tensor([1.0, 2.0]), 1.5, 9.0)
    tensor([9., 2.])
    """
    dtype = checks.tensor(input).dtype
    compared_in = dtypes.float32 if dtype._is_half else dtype
    numbers = fitted(checks.number(threshold), compared_in), fitted(checks.number(value), dtype)
    return apply_(ThresholdBackward1(), input, *numbers) if inplace else apply(ThresholdBackward0(), input, *numbers)


class HardtanhBackward0(Pointwise):
    kinds, scalars = (Kind.INTEGER, Kind.FLOAT), ("min_val", "max_val")

    def forward(self, xp: Namespace, input: Array, min_val: float, max_val: float) -> Array:
        return xp.clamp(input, xp.scalar(input.dtype, min_val), xp.scalar(input.dtype, max_val))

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
    if (dtype := checks.tensor(input).dtype) is dtypes.uint8 and min_val < 0:
        raise RuntimeError(f"cannot do hardtanh on an unsigned type with negative limits, and min_val is {min_val}")
    bounds = fitted(checks.number(min_val), dtype), fitted(checks.number(max_val), dtype)
    return (apply_ if inplace else apply)(HardtanhBackward0(), input, *bounds)


@public
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """`relu`, but at most 6. A new tensor, unless `inplace`.

    >>> F.relu6(tensor([-1.0, 9.0]))
    tensor([0., 6.])
    """
    run = apply_ if inplace else apply
    return run(HardtanhBackward0(), input, 0.0, 6.0)


class HardsigmoidBackward0(Activation):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.clamp(input + 3, 0, 6) / 6

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return (grad / 6).where(input.abs() < 3, 0)


@public
def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """A straight rise from 0 at -3 to 1 at 3, and flat outside. A new tensor, unless `inplace`.

    >>> F.hardsigmoid(tensor([-4.0, 0.0, 4.0]))
    tensor([0.0000, 0.5000, 1.0000])
    """
    run = apply_ if inplace else apply
    return run(HardsigmoidBackward0(), input)


class HardswishBackward0(Activation):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input * xp.clamp(input + 3, 0, 6) / 6

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad.where(input >= 3, grad * (input / 3 + 0.5)).masked_fill(input <= -3, 0)


@public
def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * hardsigmoid(input)`. A new tensor, unless `inplace`.

    >>> F.hardswish(tensor([-1.0, 4.0]))
    tensor([-0.3333,  4.0000])
    """
    run = apply_ if inplace else apply
    return run(HardswishBackward0(), input)


class HardshrinkBackward0(Activation):
    scalars = ("lambd",)

    def forward(self, xp: Namespace, input: Array, lambd: float) -> Array:
        return xp.where(abs(input) <= lambd, 0, input)

    def grad_input(self, grad: Tensor, input: Tensor, lambd: float) -> Tensor:
        return grad.masked_fill(input.abs() <= lambd, 0)


@public
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Each element, or 0 where it is within `lambd` of 0. A new tensor.

    >>> F.hardshrink(tensor([0.3, 2.0]))
    tensor([0., 2.])
    """
    return apply(HardshrinkBackward0(), input, checks.number(lambd))


class SoftshrinkBackward0(HardshrinkBackward0):
    def forward(self, xp: Namespace, input: Array, lambd: float) -> Array:
        return input - xp.clamp(input, -lambd, lambd)


@public
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Each element moved `lambd` toward 0, but not past it. A new tensor.

    >>> F.softshrink(tensor([0.3, 2.0]))
    tensor([0.0000, 1.5000])
    """
    if lambd < 0:
        raise RuntimeError(f"lambda must be in range: softshrink takes no negative lambd, and got {lambd}")
    return apply(SoftshrinkBackward0(), input, checks.number(lambd))
