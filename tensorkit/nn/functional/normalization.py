"""Shifting and scaling values to mean 0 and variance 1: across the batch, or within each example."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ... import shapes
from ...boundary import public
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from ...ops import checks
from ...ops.unported.apply import apply
from ...ops.unported.node import Node


class Standardising(Node):
    """`(input - mean) / sqrt(var + eps) * weight + bias`."""

    dims: Shape  # what the statistics are taken over
    spread_shape: Shape  # how the weight and bias line up with the input
    eps: float
    fixed: tuple[Tensor, Tensor] | None = None  # a mean and variance to use instead of the input's own

    def mean_and_scale(self, xp: Namespace, input: Array) -> tuple[Array, Array]:
        if self.fixed:
            mean, var = (each._array.reshape(self.spread_shape) for each in self.fixed)
        else:
            mean, var = input.mean(self.dims, "float64", keepdims=True), input.var(self.dims, "float64", keepdims=True)
        return mean.astype(input.dtype), (1 / xp.sqrt(var + self.eps)).astype(input.dtype)

    def standardised(self, input: Tensor) -> tuple[Tensor, Tensor]:
        """The input with mean 0 and variance 1, and the factor that it was scaled by."""
        if self.fixed:
            mean, var = (each.view(self.spread_shape) for each in self.fixed)
        else:
            mean, var = input.mean(self.dims, keepdim=True), input.var(self.dims, correction=0, keepdim=True)
        scale = (var + self.eps).rsqrt()
        return (input - mean) * scale, scale

    def grad_input(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        standard, scale = self.standardised(input)
        grad = grad * weight.view(self.spread_shape)
        if not self.fixed:  # each element also moved the mean and the variance
            through_mean = grad.mean(self.dims, keepdim=True)
            through_variance = standard * (grad * standard).mean(self.dims, keepdim=True)
            grad = grad - through_mean - through_variance
        return grad * scale

    def grad_weight(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return (grad * self.standardised(input)[0]).sum_to_size(self.spread_shape).reshape(weight.shape)

    def grad_bias(self, grad: Tensor, weight: Tensor) -> Tensor:
        return grad.sum_to_size(self.spread_shape).reshape(weight.shape)


class NativeBatchNormBackward0(Standardising):
    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array) -> Array:
        """One slope and one shift for each channel, rounded where PyTorch rounds them."""
        mean, scale = self.mean_and_scale(xp, input)
        slope = (scale * weight.reshape(self.spread_shape)).astype("float64")
        shift = (bias.reshape(self.spread_shape) - mean * slope).astype(input.dtype)
        return (input * slope + shift).astype(input.dtype)


class NativeLayerNormBackward0(Standardising):
    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array) -> Array:
        mean, scale = self.mean_and_scale(xp, input)
        return (input - mean) * scale * weight + bias


def _affine(input: Tensor, shape: Shape, weight: Tensor | None, bias: Tensor | None) -> tuple[Tensor, Tensor]:
    """The weight and the bias, checked. One that was left out changes nothing."""
    if not input.is_floating_point():
        raise dtype_errors.not_implemented("normalization", input.dtype)
    weight = input.new_ones(shape) if weight is None else weight
    bias = input.new_zeros(shape) if bias is None else bias
    for name, each in ("weight", weight), ("bias", bias):
        if checks.tensor(each).shape != shape:
            raise RuntimeError(
                f"{name} should contain {math.prod(shape)} elements not {each.numel()}, in the shape {list(shape)}"
            )
    checks.same_dtype("mixed dtype (CPU): all inputs must share same datatype.", input=input, weight=weight, bias=bias)
    return weight, bias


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
    if checks.tensor(input).shape == (0,):
        return input.clone()
    channels, dims = input.size(1), (0, *range(2, input.ndim))
    running = [each for each in (running_mean, running_var) if each is not None]
    if training and len(running) == 1:
        raise ValueError("running_mean and running_var must either both be None or neither be None")
    for name, each in zip(("running_mean", "running_var"), running, strict=False):
        if each.numel() != channels:
            raise RuntimeError(f"{name} should contain {channels} elements not {each.numel()}")
    if training and input.numel() == channels:
        raise ValueError(
            f"Expected more than 1 value per channel when training, got input size {input.shape}\n"
            "One example has no variance. Call model.eval() to predict, or use drop_last=True in the DataLoader."
        )
    if not training and len(running) < 2:
        raise RuntimeError("running_mean and running_var must be defined in evaluation mode")
    fixed = None if training else (running[0].detach().clone(), running[1].detach().clone())
    node = NativeBatchNormBackward0(dims, (channels, *[1] * (input.ndim - 2)), eps, fixed)
    result = apply(node, input, *_affine(input, (channels,), weight, bias))
    if training and running and input.numel():
        for average, latest in zip(running, (input.detach().mean(dims), input.detach().var(dims)), strict=True):
            average.data.lerp_(latest.to(average.dtype), momentum)
    return result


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
    if not shape or checks.tensor(input).shape[-len(shape) :] != shape:
        raise RuntimeError(
            f"Given normalized_shape={list(shape)}, expected input with shape [*, {', '.join(map(str, shape))}], "
            f"but got input of size{list(input.shape)}"
        )
    node = NativeLayerNormBackward0(tuple(range(input.ndim - len(shape), input.ndim)), shape, eps)
    return apply(node, input, *_affine(input, shape, weight, bias))


@public
def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Standardise each group of channels of each example, then scale and shift each channel. A new tensor.

    >>> F.group_norm(tensor([[1.0, 3.0, 10.0, 30.0]]), 2)
    tensor([[-1.0000,  1.0000, -1.0000,  1.0000]])
    """
    if checks.tensor(input).ndim < 2 or num_groups <= 0 or input.shape[1] % num_groups:
        raise RuntimeError(f"Expected the channels of {list(input.shape)} to be divisible by num_groups={num_groups}")
    if any(each is not None and each.shape != input.shape[1:2] for each in (weight, bias)):
        raise RuntimeError(f"Expected weight and bias to have one element for each of {input.shape[1]} channels")
    size = input.shape[1:].numel() // num_groups
    per_channel = (-1, *[1] * (input.ndim - 2))
    result = layer_norm(input.reshape(len(input), num_groups, size), (size,), eps=eps).view(input.shape)
    result = result if weight is None else result * weight.view(per_channel)
    return result if bias is None else result + bias.view(per_channel)
