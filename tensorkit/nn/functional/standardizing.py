"""Shifting and scaling to mean 0 and variance 1, and its derivative. The normalization layers are built on these."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...core import dtypes
from ...core.basic_ops import CloneBackward0, reshape, sum_to_shape
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from ...ops import checks
from ...ops.results import SeveralResults, apply_several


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


def check_dtypes(input: Metadata, **others: Metadata) -> None:
    """Parameters and statistics have the input's dtype, or stay in float32 beside a 16-bit input."""
    for name, other in others.items():
        if not (input.dtype._is_half and other.dtype is dtypes.float32):
            checks.same_dtype("mixed dtype (CPU): all inputs must share same datatype.", input=input, **{name: other})


class Normalization(WithStatistics):
    """`(input - mean) / sqrt(var + eps) * weight + bias`."""

    affine_shape: Shape  # how the weight and the bias line up with the input

    def __init_subclass__(cls) -> None:
        """The three derivatives share their statistics, so one `backward` takes the place of the `grad_` methods."""
        super().__init_subclass__()
        cls.differentiable = (0, 1, 2)
        cls.needed_inputs = ((0, "input", 0), (0, "weight", 1), (1, "input", 0), (1, "weight", 1), (2, "weight", 1))

    def check_affine(self, shape: Shape) -> None:
        input, weight, bias = self.inputs[:3]
        if not input.dtype.is_floating_point:
            raise dtype_errors.not_implemented("normalization", input.dtype)
        for name, each in ("weight", weight), ("bias", bias):
            if each.shape != shape:
                raise RuntimeError(
                    f"{name} should contain {math.prod(shape)} elements not {each.numel}, in the shape {list(shape)}"
                )
        check_dtypes(input, weight=weight, bias=bias)

    @functools.cached_property
    def gradient_layout(self) -> Metadata:
        return self.result

    def standardize(self, values: Mapping[str, Any]) -> tuple[Tensor, Tensor]:
        """The saved input with mean 0 and variance 1, and the factor that it was scaled by."""
        standard, scale = apply_several(Standardize(self.dims), values["input"], values["eps"])
        return standard, scale

    def unstandardize(self, grad: Tensor, standard: Tensor, scale: Tensor) -> Tensor:
        """From the gradient of the standardized input to that of the input."""
        return apply(StandardizeGradient(self.dims), grad, standard, scale)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        results: Gradients = [None, None, None]
        if (grad := grads[0]) is None:
            return results
        if wanted[0] or wanted[1]:
            standard, scale = self.standardize(values)
        if wanted[0]:
            of_input = self.unstandardize(grad * reshape(values["weight"], self.affine_shape), standard, scale)
            is_ready = of_input._metadata is self.gradient_layout
            results[0] = of_input if is_ready else apply(CloneBackward0(self.gradient_layout), of_input)
        if wanted[1]:
            results[1] = reshape(sum_to_shape(grad * standard, self.affine_shape), self.inputs[1].shape)
        if wanted[2]:
            results[2] = reshape(sum_to_shape(grad, self.affine_shape), self.inputs[2].shape)
        return results
