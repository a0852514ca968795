"""The curves that networks bend their values with, and that are also a tensor's methods: relu, S-curves, softmax."""

from __future__ import annotations

import math

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Namespace
from ..out import deliver
from ..unported.apply import apply
from ..unported.elementwise import Pointwise, pointwise_
from ..unported.node import Node
from ..unported.shortcuts import binary, unary

__all__ = ["erf", "erf_", "log_softmax", "logit", "relu", "relu_", "sigmoid", "sigmoid_", "softmax", "tanh", "tanh_"]


class ReluBackward0(Pointwise):
    """At the kink the gradient is 0."""

    kinds = (Kind.INTEGER, Kind.FLOAT)

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.maximum(input, 0)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return binary(ThresholdBackwardBackward0(), grad, result)


class ThresholdBackwardBackward0(Pointwise):
    """The derivative of relu as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return xp.where(output <= 0, 0, upstream)

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return grad.masked_fill(output <= 0, 0)

    def grad_output(self, grad: Tensor) -> Tensor:
        return grad.new_zeros(grad.shape)


@public
def relu(input: Tensor) -> Tensor:
    """Each element, or 0 where it is negative. A new tensor.

    >>> relu(tensor([-1.0, 2.0]))
    tensor([0., 2.])
    """
    if input.dtype is dtypes.bool_:
        raise RuntimeError("Boolean inputs not supported for relu\nConvert the mask first, with .float().")
    return unary(ReluBackward0(), input)


@public
def relu_(input: Tensor) -> Tensor:
    """`relu`, in place.

    >>> tensor([-1.0, 2.0]).relu_()
    tensor([0., 2.])
    """
    return pointwise_(ReluBackward0(), input)


class TanhBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.tanh(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return binary(TanhBackwardBackward0(), grad, result)


@public
def tanh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic tangent, which squeezes each element into (-1, 1). A new tensor.

    >>> tanh(tensor([0.0, 1.0]))
    tensor([0.0000, 0.7616])
    """
    return unary(TanhBackward0(), input, out)


@public
def tanh_(input: Tensor) -> Tensor:
    """`tanh`, in place.

    >>> tensor([0.0, 1.0]).tanh_()
    tensor([0.0000, 0.7616])
    """
    return pointwise_(TanhBackward0(), input)


class TanhBackwardBackward0(Pointwise):
    """The derivative of tanh as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return upstream * (1 - output * output)

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return grad * (1 - output * output)

    def grad_output(self, grad: Tensor, upstream: Tensor, output: Tensor) -> Tensor:
        return grad * upstream * -2 * output


class SigmoidBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return 1 / (1 + xp.exp(-input))

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return binary(SigmoidBackwardBackward0(), grad, result)


@public
def sigmoid(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 / (1 + exp(-input))`, which squeezes each element into (0, 1). A new tensor.

    >>> sigmoid(tensor([0.0, 2.0]))
    tensor([0.5000, 0.8808])
    """
    return unary(SigmoidBackward0(), input, out)


@public
def sigmoid_(input: Tensor) -> Tensor:
    """`sigmoid`, in place.

    >>> tensor([0.0, 2.0]).sigmoid_()
    tensor([0.5000, 0.8808])
    """
    return pointwise_(SigmoidBackward0(), input)


class SigmoidBackwardBackward0(Pointwise):
    """The derivative of sigmoid as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return upstream * (1 - output) * output

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return grad * (1 - output) * output

    def grad_output(self, grad: Tensor, upstream: Tensor, output: Tensor) -> Tensor:
        return grad * upstream * (1 - 2 * output)


class LogitBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.log(input / (1 - input))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return grad / (input * (1 - input))


@public
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """The inverse of `sigmoid`. With `eps`, the input is first kept that far from 0 and 1. A new tensor.

    >>> logit(tensor([0.5, 0.9]))
    tensor([0.0000, 2.1972])
    """
    return unary(LogitBackward0(), input if eps is None else input.clamp(eps, 1 - eps))


class ErfBackward0(Pointwise):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.erf(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return 2 / math.sqrt(math.pi) * (-(input**2)).exp() * grad


@public
def erf(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The error function. A new tensor.

    >>> erf(tensor([0.0, 1.0]))
    tensor([0.0000, 0.8427])
    """
    return unary(ErfBackward0(), input, out)


@public
def erf_(input: Tensor) -> Tensor:
    """`erf`, in place.

    >>> tensor([0.0, 1.0]).erf_()
    tensor([0.0000, 0.8427])
    """
    return pointwise_(ErfBackward0(), input)


class Normalising(Node):
    dim: int | None  # None for a 0-d tensor

    def shifted(self, input: Array) -> Array:
        """Subtracting the largest score changes nothing in the result, and keeps `exp` from overflowing."""
        return input - input.max(self.dim, keepdims=True) if input.size else input


class SoftmaxBackward0(Normalising):
    def forward(self, xp: Namespace, input: Array) -> Array:
        weights = xp.exp(self.shifted(input))
        return weights / weights.sum(self.dim, keepdims=True)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return result * (grad - (grad * result).sum(self.dim, keepdim=True))


class LogSoftmaxBackward0(Normalising):
    def forward(self, xp: Namespace, input: Array) -> Array:
        scores = self.shifted(input)
        return scores - xp.log(xp.exp(scores).sum(self.dim, keepdims=True))

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return apply(LogSoftmaxBackwardDataBackward0(self.dim), grad, result)


class LogSoftmaxBackwardDataBackward0(Normalising):
    """The derivative of log_softmax as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return upstream - xp.exp(output) * upstream.sum(self.dim, keepdims=True)

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return grad - (grad * output.exp()).sum(self.dim, keepdim=True)

    def grad_output(self, grad: Tensor, upstream: Tensor, output: Tensor) -> Tensor:
        return -grad * output.exp() * upstream.sum(self.dim, keepdim=True)


def _normalise(node: type[Normalising], name: str, input: Tensor, dim: int, dtype: dtypes.dtype | None) -> Tensor:
    if dtype is not None:
        input = input.to(dtypes.parse(dtype))
    if not input.dtype.is_floating_point:
        raise dtype_errors.not_implemented(name, input.dtype)
    dim = shapes.wrap_dim(dim, ndim := input._array.ndim)
    return apply(node(dim if ndim else None), input)


@public
def softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`. A new tensor.

    >>> softmax(tensor([1.0, 2.0, 3.0]), dim=0)
    tensor([0.0900, 0.2447, 0.6652])
    """
    return deliver(_normalise(SoftmaxBackward0, "softmax", input, dim, dtype), out)


@public
def log_softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """The logarithm of `softmax`, which stays finite where the probability itself would round to 0. A new tensor.

    >>> log_softmax(tensor([0.0, 200.0]), dim=0)
    tensor([-200.,    0.])
    """
    return deliver(_normalise(LogSoftmaxBackward0, "log_softmax", input, dim, dtype), out)
