"""Shifting and scaling values to mean 0 and variance 1: across the batch, or within each example."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Full, reshape, sum_to_shape
from ...core.graph import Gradients
from ...core.in_place import Overwrite, apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from ...ops import checks
from ...ops.results import SeveralResults, apply_several
from .standardizing import Standardize, StandardizeGradient, WithStatistics

__all__ = ["batch_norm", "group_norm", "layer_norm"]

_PRINTABLE = 4096  # elements. Up to this size, it is worth a copy in float64 to have PyTorch's last digit.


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
        phrase = "mixed dtype (CPU): all inputs must share same datatype."
        checks.same_dtype(phrase, input=input, weight=weight, bias=bias)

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
            results[0] = self.unstandardize(grad * reshape(values["weight"], self.affine_shape), standard, scale)
        if wanted[1]:
            results[1] = reshape(sum_to_shape(grad * standard, self.affine_shape), self.inputs[1].shape)
        if wanted[2]:
            results[2] = reshape(sum_to_shape(grad, self.affine_shape), self.inputs[2].shape)
        return results


def _affine(input: Tensor, shape: Shape, weight: Tensor | None, bias: Tensor | None) -> tuple[Tensor, Tensor]:
    """A weight or a bias that was left out changes nothing."""
    return (
        apply(Full(input._metadata.new(shape)), 1) if weight is None else checks.tensor(weight),
        apply(Full(input._metadata.new(shape)), 0) if bias is None else checks.tensor(bias),
    )


class NativeBatchNormBackward0(Normalization):
    training: bool  # whether the mean and the variance are the input's own
    scalars = ("mean", "var", "eps")  # The statistics are tensors, but private ones that nothing can overwrite.

    def rule(self, input: Metadata, *others: Metadata) -> Metadata:
        self.check_affine(self.affine_shape[:1])
        return input.new()

    def forward(
        self, xp: Namespace, input: Array, weight: Array, bias: Array, mean: Array, var: Array, eps: float
    ) -> Array:
        """One gain and one shift for each channel, rounded where PyTorch rounds them."""
        gain = ((1 / xp.sqrt(var.ravel() + eps)).astype(input.dtype) * weight).astype("float64")
        shift = (bias - mean.ravel().astype(input.dtype) * gain).astype(input.dtype)
        result = input * (gain if input.size <= _PRINTABLE else gain.astype(input.dtype)).reshape(self.affine_shape)
        result += shift.reshape(self.affine_shape)
        return xp.asarray(result, self.result.numpy_dtype)

    def standardize(self, values: Mapping[str, Any]) -> tuple[Tensor, Tensor]:
        if self.training:
            return super().standardize(values)
        scale = (reshape(values["var"], self.affine_shape) + values["eps"]).rsqrt()
        return (values["input"] - reshape(values["mean"], self.affine_shape)) * scale, scale

    def unstandardize(self, grad: Tensor, standard: Tensor, scale: Tensor) -> Tensor:
        return super().unstandardize(grad, standard, scale) if self.training else grad * scale


class BatchStatistics(WithStatistics, SeveralResults):
    """The mean and the variance of each channel."""

    def compute_dtype(self) -> dtypes.dtype | None:
        return dtypes.float64 if self.inputs[0].numel <= _PRINTABLE else None

    def rule(self, input: Metadata) -> Any:
        return (input.new(input.shape[1:2], dtypes.float64),) * 2

    def forward(self, xp: Namespace, input: Array) -> Array:
        deviations = input - (mean := self.mean(xp, input))
        deviations *= deviations
        return mean.flatten(), self.mean(xp, deviations).flatten()


class MovingAverage(Overwrite):
    """Move a fraction of the way to `latest * factor`."""

    scalars = ("factor", "fraction")

    def forward_(self, xp: Namespace, input: Array, latest: Array, factor: float, fraction: float) -> None:
        input[...] = input + (latest.reshape(input.shape) * factor - input) * fraction


@public
def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise each channel (axis 1). A new tensor.

    In training it uses the batch's own statistics, and updates the running ones in place. Otherwise it uses those.

    >>> F.batch_norm(tensor([[1.0], [3.0]]), None, None, training=True)
    tensor([[-1.0000],
            [ 1.0000]])
    """
    if (batch := checks.tensor(input)._metadata).shape == (0,):
        return input.clone()
    channels, dims = input.size(1), (0, *range(2, batch.ndim))
    running = [each for each in (running_mean, running_var) if each is not None]
    if training and len(running) == 1:
        raise ValueError("running_mean and running_var must either both be None or neither be None")
    for name, each in zip(("running_mean", "running_var"), running, strict=False):
        if each._metadata.numel != channels:
            raise RuntimeError(f"{name} should contain {channels} elements not {each.numel()}")
    if training and batch.numel == channels:
        raise ValueError(
            f"Expected more than 1 value per channel when training, got input size {input.shape}\n"
            "One example has no variance. Call model.eval() to predict, or use drop_last=True in the DataLoader."
        )
    if not training and len(running) < 2:
        raise RuntimeError("running_mean and running_var must be defined in evaluation mode")
    mean, var = apply_several(BatchStatistics(dims), input) if training else [each.detach().clone() for each in running]
    op = NativeBatchNormBackward0(dims, (channels, *[1] * (batch.ndim - 2)), bool(training))
    result = apply(op, input, *_affine(input, (channels,), weight, bias), mean, var, checks.number(eps))
    if training and running and batch.numel:
        count, momentum = batch.numel // channels, checks.number(momentum)
        apply_(MovingAverage(), running[0].data, mean, 1.0, momentum)
        apply_(MovingAverage(), running[1].data, var, count / (count - 1), momentum)  # with Bessel's correction
    return result


class NativeLayerNormBackward0(Normalization):
    scalars = ("eps",)

    def rule(self, input: Metadata, *others: Metadata) -> Metadata:
        self.check_affine(self.affine_shape)
        return input.new()

    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array, eps: float) -> Array:
        result, _ = self.standardized(xp, input, eps)
        result *= weight
        result += bias
        return result


@functools.lru_cache(maxsize=1024)
def _layer_norm_for(given: Shape, shape: Shape) -> NativeLayerNormBackward0:
    if not shape or given[-len(shape) :] != shape:
        raise RuntimeError(
            f"Given normalized_shape={list(shape)}, expected input with shape [*, {', '.join(map(str, shape))}], "
            f"but got input of size{list(given)}"
        )
    return NativeLayerNormBackward0(tuple(range(len(given) - len(shape), len(given))), shape)


@public
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise each example over its last axes, whose sizes are `normalized_shape`. A new tensor.

    >>> F.layer_norm(tensor([[1.0, 3.0], [10.0, 50.0]]), (2,))
    tensor([[-1.0000,  1.0000],
            [-1.0000,  1.0000]])
    """
    shape = shapes.sequence(normalized_shape, "normalized_shape")
    op = _layer_norm_for(checks.tensor(input)._metadata.shape, shape)
    return apply(op, input, *_affine(input, shape, weight, bias), checks.number(eps))


@public
def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Standardise each group of channels of each example, then scale and shift each channel. A new tensor.

    >>> F.group_norm(tensor([[1.0, 3.0, 10.0, 30.0]]), 2)
    tensor([[-1.0000,  1.0000, -1.0000,  1.0000]])
    """
    shape = checks.tensor(input)._metadata.shape
    if len(shape) < 2 or num_groups <= 0 or shape[1] % num_groups:
        raise RuntimeError(f"Expected the channels of {list(shape)} to be divisible by num_groups={num_groups}")
    for each in weight, bias:
        if each is not None and each._metadata.shape != shape[1:2]:
            raise RuntimeError(f"Expected weight and bias to have one element for each of {shape[1]} channels")
    size, per_channel = math.prod(shape[1:]) // num_groups, (-1, *[1] * (len(shape) - 2))
    result = layer_norm(input.reshape(shape[0], num_groups, size), (size,), eps=eps).view(shape)
    result = result if weight is None else result * weight.view(per_channel)
    return result if bias is None else result + bias.view(per_channel)
