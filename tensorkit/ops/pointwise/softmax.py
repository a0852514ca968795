"""Turning scores into probabilities. The result has the input's shape, but each element depends on its whole row."""

from __future__ import annotations

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...data_types.parsing import parse_dtype
from ...errors import dtype_errors
from ...hints import Array, Namespace
from ..out import deliver


class AlongDim(Op):
    dim: int
    is_predictable = True

    def rule(self, input: Metadata, *others: Metadata) -> Metadata:
        if input.is_number:
            raise TypeError("expected a Tensor, not a number")
        if not input.dtype.is_floating_point:
            name = "log_softmax" if isinstance(self, LogSoftmaxBackward0) else "softmax"
            raise dtype_errors.not_implemented(name, input.dtype)
        dim = shapes.wrap_dim(self.dim, input.ndim)
        self.axis = dim if input.ndim else None  # An array that is 0-d has no axis 0.
        self.max, self.sum = self.backend.xp.max_and_sum_along(input.shape, self.axis)
        return input.new()


class SoftmaxBackward0(AlongDim):
    def forward(self, xp: Namespace, input: Array) -> Array:
        """Subtracting the largest score changes nothing in the result, and keeps `exp` from overflowing."""
        weights = xp.exp(input - self.max(input) if input.size else input)
        weights /= self.sum(weights)
        return weights

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return apply(SoftmaxBackwardDataBackward0(self.dim), grad, result)


class SoftmaxBackwardDataBackward0(AlongDim):
    """The derivative of softmax as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return output * (upstream - (upstream * output).sum(self.axis, keepdims=True))

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return apply(SoftmaxBackwardDataBackward0(self.dim), grad, output)

    def grad_output(self, grad: Tensor, upstream: Tensor, output: Tensor) -> Tensor:
        mean_upstream, mean_grad = ((each * output).sum(self.dim, keepdim=True) for each in (upstream, grad))
        return grad * (upstream - mean_upstream) - upstream * mean_grad


class LogSoftmaxBackward0(AlongDim):
    def forward(self, xp: Namespace, input: Array) -> Array:
        scores = input - self.max(input) if input.size else input
        return scores - xp.log(self.sum(xp.exp(scores)))

    def grad_input(self, grad: Tensor, result: Tensor) -> Tensor:
        return apply(LogSoftmaxBackwardDataBackward0(self.dim), grad, result)


class LogSoftmaxBackwardDataBackward0(AlongDim):
    """The derivative of log_softmax as one operation."""

    def forward(self, xp: Namespace, upstream: Array, output: Array) -> Array:
        return upstream - xp.exp(output) * upstream.sum(self.axis, keepdims=True)

    def grad_upstream(self, grad: Tensor, output: Tensor) -> Tensor:
        return grad - (grad * output.exp()).sum(self.dim, keepdim=True)

    def grad_output(self, grad: Tensor, upstream: Tensor, output: Tensor) -> Tensor:
        return -grad * output.exp() * upstream.sum(self.dim, keepdim=True)


@public
def softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`. A new tensor.

    >>> softmax(tensor([1.0, 2.0, 3.0]), dim=0)
    tensor([0.0900, 0.2447, 0.6652])
    """
    if dtype is not None:
        input = input.to(parse_dtype(dtype))
    result = apply(SoftmaxBackward0(shapes.whole(dim, "dim")), input)
    return result if out is None else deliver(result, out)


@public
def log_softmax(input: Tensor, dim: int, dtype: dtypes.dtype | None = None, *, out: Tensor | None = None) -> Tensor:
    """The logarithm of `softmax`, which stays finite where the probability itself would round to 0. A new tensor.

    >>> log_softmax(tensor([0.0, 200.0]), dim=0)
    tensor([-200.,    0.])
    """
    if dtype is not None:
        input = input.to(parse_dtype(dtype))
    result = apply(LogSoftmaxBackward0(shapes.whole(dim, "dim")), input)
    return result if out is None else deliver(result, out)
