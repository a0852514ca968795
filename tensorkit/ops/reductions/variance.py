"""Variance and standard deviation."""

from __future__ import annotations

from ...boundary import public
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array, Ints, Namespace, Shape
from .. import checks
from ..out import deliver
from ..unported.apply import apply
from .sums import Reduction, reduced_dims

__all__ = ["std", "std_mean", "var", "var_mean"]


class Spread(Reduction):
    correction: float

    def divisor(self, shape: Shape) -> float:
        return max(self.count(shape) - self.correction, 0)

    def variance(self, input: Array) -> Array:
        centred = input - input.sum(self.dims, "float64", keepdims=True) / self.count(input.shape)
        return (centred * centred).sum(self.dims, keepdims=self.keepdim) / self.divisor(input.shape)

    def of_variance(self, grad: Tensor, input: Tensor) -> Tensor:
        return self.restored(grad) * (input - input.mean(self.dims, keepdim=True)) * 2 / self.divisor(input.shape)


class VarBackward0(Spread):
    def forward(self, xp: Namespace, input: Array) -> Array:
        return self.variance(input)

    def grad_input(self, grad: Tensor, input: Tensor) -> Tensor:
        return self.of_variance(grad, input)


class StdBackward0(Spread):
    """Where all the elements are equal, the gradient is 0."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.sqrt(self.variance(input))

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor) -> Tensor:
        return self.of_variance((grad / (2 * result)).masked_fill(result == 0, 0), input)


def _measure(
    kind: type[Spread], input: Tensor, dim: Ints | None, unbiased: bool | None, keepdim: bool, correction: float | None
) -> Tensor:
    if isinstance(dim, bool):  # the old form, var(x, False)
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise TypeError("give `correction` or its older form `unbiased`, not both")
    if correction is None:
        correction = 1 if unbiased is None else unbiased
    checks.floating(checks.tensor(input), "std and var only support floating point and complex dtypes")
    node = kind(reduced_dims(input, dim, keepdim), keepdim, checks.number(correction))
    if not node.divisor(input.shape):
        warn(
            f"degrees of freedom is <= 0: {node.count(input.shape)} element(s) are too few for correction={correction}."
        )
    return apply(node, input, dtype=input.dtype)


@public
def var(
    input: Tensor,
    dim: Ints | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The variance. It divides by n - 1 unless `correction` says otherwise, where NumPy divides by n. A new tensor.

    >>> var(tensor([1.0, 2.0, 3.0]))
    tensor(1.)
    """
    return deliver(_measure(VarBackward0, input, dim, unbiased, keepdim, correction), out, may_cast=True)


@public
def std(
    input: Tensor,
    dim: Ints | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The standard deviation: the square root of `var`. A new tensor.

    >>> std(tensor([1.0, 3.0]), correction=0)
    tensor(1.)
    """
    return deliver(_measure(StdBackward0, input, dim, unbiased, keepdim, correction), out, may_cast=True)


def _mean(input: Tensor, dim: Ints | None, keepdim: bool) -> Tensor:
    return input.mean(None if isinstance(dim, bool) else dim, keepdim)  # a bool there is `unbiased`


@public
def var_mean(
    input: Tensor,
    dim: Ints | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """`var` and `mean` together. New tensors.

    >>> var_mean(tensor([1.0, 2.0, 3.0]))
    (tensor(1.), tensor(2.))
    """
    return var(input, dim, unbiased, keepdim, correction=correction), _mean(input, dim, keepdim)


@public
def std_mean(
    input: Tensor,
    dim: Ints | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """`std` and `mean` together. New tensors.

    >>> std_mean(tensor([1.0, 3.0, 5.0]))
    (tensor(2.), tensor(3.))
    """
    return std(input, dim, unbiased, keepdim, correction=correction), _mean(input, dim, keepdim)
