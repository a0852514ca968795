"""Shifting and scaling values to mean 0 and variance 1: across the batch, or within each example."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ... import layouts, shapes
from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Full, reshape
from ...core.in_place import Overwrite, apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types.type_info import finfo
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from ...memory_order import channels_last, is_channels_last, suggested_for
from ...ops import checks
from ...ops.results import SeveralResults, apply_several
from .padding import pad
from .pooling import avg_pool2d
from .standardizing import Normalization, Standardize, WithStatistics, check_dtypes

__all__ = ["batch_norm", "group_norm", "instance_norm", "layer_norm", "local_response_norm", "rms_norm"]

_PRINTABLE = 4096  # elements. Up to this size, it is worth a copy in float64 to have PyTorch's last digit.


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
        if input.is_contiguous:
            return input.new()
        if input.ndim in (4, 5) and is_channels_last(input):  # even one image whose batch axis suggests otherwise
            return input.new(strides=channels_last(input.shape))
        return self.gradient_layout

    @functools.cached_property
    def gradient_layout(self) -> Metadata:
        return self.inputs[0].new(strides=suggested_for(self.inputs[0], self.input_shape))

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
    """Standardize each channel (axis 1). A new tensor.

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
        if each._metadata.dtype is not batch.dtype and batch.dtype.is_floating_point:
            check_dtypes(batch, **{name: each._metadata})
    if training and batch.numel == channels:
        raise ValueError(
            f"Expected more than 1 value per channel when training, got input size {input.shape}\n"
            "One example has no variance. Call model.eval() to predict, or use drop_last=True in the DataLoader."
        )
    if (eps := checks.number(eps)) < 0 or (training and eps == 0):
        allowed = "positive during training" if training else "non-negative"
        raise ValueError(f"batch_norm eps must be {allowed}, but got {eps}")
    if not training and len(running) < 2:
        raise RuntimeError("running_mean and running_var must be defined in evaluation mode")
    mean, var = apply_several(BatchStatistics(dims), input) if training else [each.detach().clone() for each in running]
    op = NativeBatchNormBackward0(dims, (channels, *[1] * (batch.ndim - 2)), bool(training))
    result = apply(op, input, *_affine(input, (channels,), weight, bias), mean, var, eps)
    if training and running and batch.numel:
        count, momentum = batch.numel // channels, checks.number(momentum)
        apply_(MovingAverage(), running[0].data, mean, 1.0, momentum)
        apply_(MovingAverage(), running[1].data, var, count / (count - 1), momentum)  # with Bessel's correction
    return result


@public
def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each channel of each example on its own. A new tensor.

    >>> F.instance_norm(tensor([[[1.0, 3.0]], [[10.0, 50.0]]])).flatten()
    tensor([-1.0000,  1.0000, -1.0000,  1.0000])
    """
    examples, channels, size = checks.tensor(input).size(0), input.size(1), input.shape[2:]
    if use_input_stats and math.prod(size) == 1:
        raise ValueError(f"Expected more than 1 spatial element when training, got input size {input.shape}")
    if not input.numel():
        return input.clone()
    # It is batch norm on one example that has everybody's channels.
    merged = input.contiguous().view(1, examples * channels, *size)
    means, variances, weights, biases = (
        None if each is None else each.repeat(examples) for each in (running_mean, running_var, weight, bias)
    )
    result = batch_norm(merged, means, variances, weights, biases, use_input_stats, momentum, eps)
    for running, updated in (running_mean, means), (running_var, variances):
        if use_input_stats and running is not None and updated is not None:
            running.data.copy_(updated.view(examples, channels).mean(0))
    return result.view(input.shape)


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
def _last_dims(given: Shape, shape: Shape) -> Shape:
    if not shape or given[-len(shape) :] != shape:
        raise RuntimeError(
            f"Given normalized_shape={list(shape)}, expected input with shape [*, {', '.join(map(str, shape))}], "
            f"but got input of size{list(given)}"
        )
    return tuple(range(len(given) - len(shape), len(given)))


@public
def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardize each example over its last axes, whose sizes are `normalized_shape`. A new tensor.

    >>> F.layer_norm(tensor([[1.0, 3.0], [10.0, 50.0]]), (2,))
    tensor([[-1.0000,  1.0000],
            [-1.0000,  1.0000]])
    """
    shape = shapes.sequence(normalized_shape, "normalized_shape")
    op = NativeLayerNormBackward0(_last_dims(checks.tensor(input)._metadata.shape, shape), shape)
    return apply(op, input, *_affine(input, shape, weight, bias), checks.number(eps))


@public
def rms_norm(
    input: Tensor, normalized_shape: Sequence[int], weight: Tensor | None = None, eps: float | None = None
) -> Tensor:
    """Divide each example by its root mean square over the last axes. Unlike `layer_norm`, no shift. A new tensor.

    >>> F.rms_norm(tensor([[1.0, 7.0]]), (2,))
    tensor([[0.2000, 1.4000]])
    """
    shape, given = shapes.sequence(normalized_shape, "normalized_shape"), checks.tensor(input)._metadata
    dims = _last_dims(given.shape, shape)
    if weight is not None and weight.shape != shape:
        raise RuntimeError(
            f"Expected weight to be of same shape as normalized_shape, {list(shape)}, but got {list(weight.shape)}"
        )
    if not given.dtype.is_floating_point:
        raise dtype_errors.not_implemented("rms_norm", given.dtype)
    wide = input.float() if given.dtype._is_half else input  # Squares would soon overflow 16 bits.
    mean_square = wide.pow(2).mean(dims, keepdim=True)
    result = wide * (mean_square + (finfo(wide.dtype).eps if eps is None else eps)).rsqrt()
    if weight is not None:
        result = result * weight
    return result.to(given.dtype).contiguous(memory_format=layouts.nearest_format(given))


class NativeGroupNormBackward0(Normalization):
    """Seen as (example, group, the rest), the input is standardized over its last axis."""

    groups: int
    scalars = ("eps",)

    def rule(self, input: Metadata, *others: Metadata) -> Metadata:
        self.check_affine(self.affine_shape[:1])
        self.count = math.prod(input.shape[1:]) // self.groups
        self.grouped = (input.shape[0], self.groups, self.count)
        return input.new(strides=suggested_for(input, input.shape))

    def forward(self, xp: Namespace, input: Array, weight: Array, bias: Array, eps: float) -> Array:
        standard, _ = self.standardized(xp, input.reshape(self.grouped), eps)
        result = standard.reshape(input.shape) * weight.reshape(self.affine_shape)
        result += bias.reshape(self.affine_shape)
        return result

    def standardize(self, values: Mapping[str, Any]) -> tuple[Tensor, Tensor]:
        standard, scale = apply_several(Standardize(self.dims), reshape(values["input"], self.grouped), values["eps"])
        return reshape(standard, self.input_shape), scale

    def unstandardize(self, grad: Tensor, standard: Tensor, scale: Tensor) -> Tensor:
        by_group = super().unstandardize(reshape(grad, self.grouped), reshape(standard, self.grouped), scale)
        return reshape(by_group, self.input_shape)


@public
def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Standardize each group of channels of each example, then scale and shift each channel. A new tensor.

    >>> F.group_norm(tensor([[1.0, 3.0, 10.0, 30.0]]), 2)
    tensor([[-1.0000,  1.0000, -1.0000,  1.0000]])
    """
    shape, groups = checks.tensor(input)._metadata.shape, shapes.whole(num_groups, "num_groups")
    if len(shape) < 2 or groups <= 0 or shape[1] % groups:
        raise RuntimeError(f"Expected the channels of {list(shape)} to be divisible by num_groups={groups}")
    if input.numel() == groups:
        raise ValueError(f"Expected more than 1 value per channel when training, got input size {list(shape)}")
    op = NativeGroupNormBackward0((2,), (shape[1], *[1] * (len(shape) - 2)), groups)
    input = input.contiguous(memory_format=layouts.nearest_format(input._metadata))
    return apply(op, input, *_affine(input, shape[1:2], weight, bias), checks.number(eps))


@public
def local_response_norm(input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> Tensor:
    """Damp each element by the mean square of `size` neighboring channels, as AlexNet does. A new tensor.

    >>> F.local_response_norm(tensor([[[3.0], [4.0]]]), 2, alpha=2, beta=0.5, k=0).flatten()
    tensor([1.0000, 0.8000])
    """
    if checks.tensor(input).ndim < 3:
        raise ValueError(f"Expected 3D or higher dimensionality input (got {input.ndim} dimensions)")
    if not input.numel():
        return input
    squares = (input * input).reshape(len(input), 1, input.size(1), -1)  # an image with a row for each channel
    means = avg_pool2d(pad(squares, (0, 0, size // 2, (size - 1) // 2)), (size, 1), stride=1)
    return input / (means.view(input.shape) * alpha + k) ** beta
