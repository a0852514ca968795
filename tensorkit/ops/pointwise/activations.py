"""The activation functions that are also a tensor's methods. The rest are in `nn/functional/activation.py`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...boundary import public
from ...core import dtypes
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...hints import Array, Namespace
from ..out import apply_into
from .softmax import log_softmax, softmax

__all__ = ["erf", "erf_", "log_softmax", "logit", "relu", "relu_", "sigmoid", "sigmoid_", "softmax", "tanh", "tanh_"]


class WithConstants(Pointwise):
    """NumPy takes as long to convert Python's 0 or 1 as to compute a small result, so the plan does that once."""

    def prepare(self) -> None:
        super().prepare()
        dtype = dtypes.float32 if self.compute_dtype()._is_half else self.compute_dtype()
        self.zero, self.one = (self.backend.xp.constant(number, dtype._numpy) for number in (0, 1))


class ReluBackward0(WithConstants):
    """At the kink the gradient is 0."""

    def dtype_for(self, operands: Sequence[Metadata]) -> dtypes.dtype:
        if operands[0].dtype is dtypes.bool_:
            raise RuntimeError("Boolean inputs not supported for relu\nConvert the mask first, with .float().")
        return operands[0].dtype

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.maximum(input, self.zero)

    def forward_(self, xp: Namespace, input: Array) -> None:
        xp.maximum(input, self.zero, out=input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return apply(ThresholdBackwardBackward0(), grad, result)


class ThresholdBackwardBackward0(WithConstants):
    """The derivative of relu as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return xp.where(output <= self.zero, 0, upstream)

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
    return apply(ReluBackward0(), input)


@public
def relu_(input: Tensor) -> Tensor:
    """`relu`, in place.

    >>> tensor([-1.0, 2.0]).relu_()
    tensor([0., 2.])
    """
    return apply_(ReluBackward0(), input)


class TanhBackward0(Pointwise):
    ufunc = "tanh"
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.tanh(input)

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return apply(TanhBackwardBackward0(), grad, result)


@public
def tanh(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The hyperbolic tangent, which squeezes each element into (-1, 1). A new tensor.

    >>> tanh(tensor([0.0, 1.0]))
    tensor([0.0000, 0.7616])
    """
    return apply(TanhBackward0(), input) if out is None else apply_into(out, TanhBackward0(), input)


@public
def tanh_(input: Tensor) -> Tensor:
    """`tanh`, in place.

    >>> tensor([0.0, 1.0]).tanh_()
    tensor([0.0000, 0.7616])
    """
    return apply_(TanhBackward0(), input)


class TanhBackwardBackward0(WithConstants):
    """The derivative of tanh as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return upstream * (self.one - output * output)

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return grad * (1 - output * output)

    def grad_output(self, grad: Tensor, upstream: Tensor, output: Tensor) -> Tensor:
        return grad * upstream * -2 * output


class SigmoidBackward0(WithConstants):
    always_float = True

    def forward(self, xp: Namespace, input: Array) -> Array:
        return self.one / (self.one + xp.exp(-input))

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return apply(SigmoidBackwardBackward0(), grad, result)


@public
def sigmoid(input: Tensor, *, out: Tensor | None = None) -> Tensor:
    """`1 / (1 + exp(-input))`, which squeezes each element into (0, 1). A new tensor.

    >>> sigmoid(tensor([0.0, 2.0]))
    tensor([0.5000, 0.8808])
    """
    return apply(SigmoidBackward0(), input) if out is None else apply_into(out, SigmoidBackward0(), input)


@public
def sigmoid_(input: Tensor) -> Tensor:
    """`sigmoid`, in place.

    >>> tensor([0.0, 2.0]).sigmoid_()
    tensor([0.5000, 0.8808])
    """
    return apply_(SigmoidBackward0(), input)


class SigmoidBackwardBackward0(WithConstants):
    """The derivative of sigmoid as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return upstream * (self.one - output) * output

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
def logit(input: Tensor, eps: float | None = None, *, out: Tensor | None = None) -> Tensor:
    """The inverse of `sigmoid`. With `eps`, the input is first kept that far from 0 and 1. A new tensor.

    >>> logit(tensor([0.5, 0.9]))
    tensor([0.0000, 2.1972])
    """
    return apply_into(out, LogitBackward0(), input if eps is None else input.clamp(eps, 1 - eps))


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
    return apply_into(out, ErfBackward0(), input)


@public
def erf_(input: Tensor) -> Tensor:
    """`erf`, in place.

    >>> tensor([0.0, 1.0]).erf_()
    tensor([0.0000, 0.8427])
    """
    return apply_(ErfBackward0(), input)
