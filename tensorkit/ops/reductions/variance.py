"""Variance and standard deviation."""

from __future__ import annotations

import math

from ...boundary import public
from ...core.basic_ops import Reduction
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array, Ints, Namespace
from .. import checks
from ..out import deliver
from .sums import reduction

__all__ = ["std", "std_mean", "var", "var_mean"]


class Variance(Reduction):
    """Computed in float64, as in PyTorch: in float32, a large mean would swamp the deviations from it."""

    scalars, is_predictable = ("correction",), True

    def degrees_of_freedom(self, correction: float) -> float:
        return max(self.count - correction, 0)

    def variance(self, xp: Namespace, input: Array, correction: float) -> Array:
        deviations = input.astype("float64")
        deviations -= xp.add.reduce(deviations, self.dims, keepdims=True) / xp.constant(self.count, deviations.dtype)
        deviations *= deviations
        return xp.add.reduce(deviations, self.dims, keepdims=self.keepdim) / self.degrees_of_freedom(correction)

    def through_variance(self, grad: Tensor, input: Tensor, correction: float) -> Tensor:
        deviations = input - input.mean(self.dims, keepdim=True)
        return self.restored(grad) * deviations * 2 / self.degrees_of_freedom(correction)


class VarBackward0(Variance):
    def forward(self, xp: Namespace, input: Array, correction: float) -> Array:
        return xp.asarray(self.variance(xp, input, correction), self.result.numpy_dtype)

    def grad_input(self, grad: Tensor, input: Tensor, correction: float) -> Tensor:
        return self.through_variance(grad, input, correction)


class StdBackward0(Variance):
    """Where all the elements are equal, the gradient is 0."""

    def forward(self, xp: Namespace, input: Array, correction: float) -> Array:
        return xp.asarray(xp.sqrt(self.variance(xp, input, correction)), self.result.numpy_dtype)

    def grad_input(self, grad: Tensor, input: Tensor, result: Tensor, correction: float) -> Tensor:
        return self.through_variance((grad / (2 * result)).masked_fill(result == 0, 0), input, correction)


def _variance(
    kind: type[Variance],
    input: Tensor,
    dim: Ints | None,
    unbiased: bool | None,
    keepdim: bool,
    correction: float | None,
) -> Tensor:
    if isinstance(dim, bool):  # the old form, var(x, False)
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise TypeError("give `correction` or its older form `unbiased`, not both")
    if correction is None and unbiased is None:
        correction = 1
    else:
        correction = checks.number(unbiased if correction is None else correction)
    if not input._metadata.dtype.is_floating_point:
        checks.floating(input, "std and var only support floating point and complex dtypes")
    op, shape = reduction(kind, input, dim, keepdim), input._metadata.shape
    if (count := math.prod([shape[each] for each in op.dims])) <= correction:
        warn(f"degrees of freedom is <= 0: {count} element(s) are too few for correction={correction}.")
    return apply(op, input, correction)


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
    return deliver(_variance(VarBackward0, input, dim, unbiased, keepdim, correction), out, may_cast=True)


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
    return deliver(_variance(StdBackward0, input, dim, unbiased, keepdim, correction), out, may_cast=True)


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
    return _variance(VarBackward0, input, dim, unbiased, keepdim, correction), _mean(input, dim, keepdim)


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
    return _variance(StdBackward0, input, dim, unbiased, keepdim, correction), _mean(input, dim, keepdim)
