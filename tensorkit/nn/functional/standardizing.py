"""Shifting and scaling to mean 0 and variance 1, and its derivative. The normalization layers are built on these."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Namespace, Shape
from ...ops.results import SeveralResults


class WithStatistics(Op):
    dims: Shape  # what the mean and the variance are taken over
    is_predictable = True

    @functools.cached_property
    def count(self) -> int:
        return math.prod(self.input_shape[dim] for dim in self.dims)

    def mean(self, xp: Namespace, array: Array) -> Array:
        """It adds up in float64, so that the mean of equal elements is exactly that element."""
        total = xp.add.reduce(array, self.dims, "float64", keepdims=True)
        return (total / xp.constant(self.count, total.dtype)).astype(array.dtype)

    def standardized(self, xp: Namespace, input: Array, eps: float) -> tuple[Array, Array]:
        """A fresh array with mean 0 and variance 1, and the factor that it was scaled by."""
        result = input - self.mean(xp, input)
        scale = xp.reciprocal(xp.sqrt(self.mean(xp, result * result) + eps))
        result *= scale
        return result, scale


class Standardize(WithStatistics, SeveralResults):
    scalars = ("eps",)
    saved_results = ("standard", "scale")

    def rule(self, input: Metadata, eps: Metadata) -> Any:
        return input.new(), input.new(tuple(1 if dim in self.dims else size for dim, size in enumerate(input.shape)))

    def forward(self, xp: Namespace, input: Array, eps: float) -> Array:
        return self.standardized(xp, input, eps)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        (of_standard, of_scale), standard, scale = grads, values["standard"], values["scale"]
        grad = None if of_standard is None else apply(StandardizeGradient(self.dims), of_standard, standard, scale)
        if of_scale is not None:
            through_scale = of_scale * scale * scale * standard / -self.count
            grad = through_scale if grad is None else grad + through_scale
        return [grad]


class StandardizeGradient(WithStatistics):
    """Each element also moved the mean and the variance, and through them all the others."""

    def rule(self, upstream: Metadata, standard: Metadata, scale: Metadata) -> Metadata:
        return standard.new()

    def forward(self, xp: Namespace, upstream: Array, standard: Array, scale: Array) -> Array:
        result = upstream - self.mean(xp, upstream)
        result -= standard * self.mean(xp, upstream * standard)
        result *= scale
        return result

    def grad_upstream(self, grad: Tensor, standard: Tensor, scale: Tensor) -> Tensor:
        return apply(StandardizeGradient(self.dims), grad, standard, scale)

    def grad_standard(self, grad: Tensor, upstream: Tensor, standard: Tensor, scale: Tensor) -> Tensor:
        of_upstream, of_grad = ((each * standard).mean(self.dims, keepdim=True) for each in (upstream, grad))
        return -scale * (grad * of_upstream + upstream * of_grad)

    def grad_scale(self, grad: Tensor, upstream: Tensor, standard: Tensor, scale: Tensor) -> Tensor:
        return grad * apply(StandardizeGradient(self.dims), upstream, standard, scale.new_ones(()))
