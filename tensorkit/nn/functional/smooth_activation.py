"""Activation functions without a corner, and softmax with its relatives."""

from __future__ import annotations

import math

from ... import memory_order, shapes
from ...boundary import public
from ...core import dtypes
from ...core.dtypes import Kind
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...data_types.parsing import parse_dtype
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Namespace
from ...ops import checks
from ...ops.indexing.joining import cat
from ...ops.pointwise.softmax import LogSoftmaxBackward0, SoftmaxBackward0

__all__ = [
    "gelu",
    "glu",
    "gumbel_softmax",
    "log_softmax",
    "logsigmoid",
    "mish",
    "silu",
    "softmax",
    "softmin",
    "softplus",
    "softsign",
    "tanhshrink",
]


class Activation(Pointwise):
    kinds = (Kind.FLOAT,)


class SiluBackward0(Activation):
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


class SoftplusBackward0(Activation):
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


class MishBackward0(Activation):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return input * xp.tanh(xp.log1p(xp.exp(input)))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        gate = softplus(input).tanh()
        return grad * (gate + input * input.sigmoid() * (1 - gate * gate))


@public
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * tanh(softplus(input))`. A new tensor, unless `inplace`.

    >>> F.mish(tensor([-1.0, 2.0]))
    tensor([-0.3034,  1.9440])
    """
    run = apply_ if inplace else apply
    return run(MishBackward0(), input)


_ROOT_2_OVER_PI = math.sqrt(2 / math.pi)
_CUBIC = 0.044715  # makes the curve with tanh fit the one with erf


class GeluBackward0(Activation):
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


class GeluBackwardBackward0(Activation):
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


class LogSigmoidBackward0(Activation):
    def rule(self, *inputs: Metadata) -> Metadata:
        """Unlike its neighbors in PyTorch, it does not follow the input's strides."""
        return super().rule(*inputs).new()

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


@public
def softsign(input: Tensor) -> Tensor:
    """`input / (1 + abs(input))`, which nears -1 and 1 more slowly than tanh. A new tensor.

    >>> F.softsign(tensor([-1.0, 3.0]))
    tensor([-0.5000,  0.7500])
    """
    return input / (input.abs() + 1)


@public
def tanhshrink(input: Tensor) -> Tensor:
    """`input - tanh(input)`. A new tensor.

    >>> F.tanhshrink(tensor([0.0, 2.0]))
    tensor([0.0000, 1.0360])
    """
    return input - input.tanh()


class GluBackward0(Op):
    dim: int

    def rule(self, input: Metadata) -> Metadata:
        if not input.dtype.is_floating_point:
            raise dtype_errors.not_implemented("glu", input.dtype)
        self.axis = axis = shapes.wrap_dim(self.dim, input.ndim)
        if not input.ndim or input.shape[axis] % 2:
            raise RuntimeError(f"Halving dimension must be even, but it is axis {axis} of {list(input.shape)}")
        shape = (*input.shape[:axis], input.shape[axis] // 2, *input.shape[axis + 1 :])
        half = input.new(shape, strides=input.strides)
        return input.new(shape, strides=memory_order.for_elementwise(shape, [half]))

    def forward(self, xp: Namespace, input: Array) -> Array:
        before, size = [slice(None)] * self.axis, self.result.shape[self.axis]
        values, gates = input[*before, :size], input[*before, size:]
        return values / (1 + xp.exp(-gates))

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        values, gates = input.tensor_split(2, self.axis)
        gates = gates.sigmoid()
        return cat([grad * gates, grad * values * gates * (1 - gates)], self.axis)


@public
def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The first half along `dim`, times the sigmoid of the second half. A new tensor.

    >>> F.glu(tensor([4.0, 0.0]))
    tensor([2.])
    """
    return apply(GluBackward0(shapes.whole(dim, "dim")), checks.tensor(input))


def _implicit_dim(name: str, input: Tensor) -> int:
    """The warning finds the learner's line by itself, so it has no need of a `_stacklevel`."""
    warn(f"Implicit dimension choice for {name} has been deprecated. Say which axis holds the classes, with dim=.")
    return 0 if input.ndim in (0, 1, 3) else 1


@public
def softmax(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`. A new tensor.

    >>> F.softmax(tensor([1.0, 1.0]), dim=0)
    tensor([0.5000, 0.5000])
    """
    op = SoftmaxBackward0(_implicit_dim("softmax", input) if dim is None else shapes.whole(dim, "dim"))
    return apply(op, input if dtype is None else input.to(parse_dtype(dtype)))


@public
def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None
) -> Tensor:
    """The logarithm of `softmax`. A new tensor.

    >>> F.log_softmax(tensor([1.0, 1.0]), dim=0)
    tensor([-0.6931, -0.6931])
    """
    op = LogSoftmaxBackward0(_implicit_dim("log_softmax", input) if dim is None else shapes.whole(dim, "dim"))
    return apply(op, input if dtype is None else input.to(parse_dtype(dtype)))


@public
def softmin(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: dtypes.dtype | None = None) -> Tensor:
    """`softmax(-input)`: the lowest score gets the highest probability. A new tensor.

    >>> F.softmin(tensor([0.0, 2.0]), dim=0)
    tensor([0.8808, 0.1192])
    """
    return softmax(-input, _implicit_dim("softmin", input) if dim is None else dim, dtype=dtype)


@public
def gumbel_softmax(logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1) -> Tensor:
    """A random choice of class that gradients can pass through. The lower `tau`, the nearer to one-hot. A new tensor.

    If `hard`, the values are one-hot, but the gradient is still that of the soft choice.

    >>> F.gumbel_softmax(tensor([0.0, 50.0]), hard=True)
    tensor([0., 1.])
    """
    if eps != 1e-10:
        warn("`eps` parameter is deprecated and has no effect.")
    noise = -logits.new_empty(logits.shape).exponential_().log()
    soft = ((logits + noise) / tau).softmax(dim)
    if not hard:
        return soft
    one_hot = soft.new_zeros(soft.shape).scatter_(dim, soft.argmax(dim, keepdim=True), 1)
    return one_hot - soft.detach() + soft
