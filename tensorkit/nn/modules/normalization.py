"""Layers that standardise their input, and then scale and shift it by learned amounts."""

from __future__ import annotations

from typing import ClassVar, Unpack

from ... import shapes
from ..._tensor import Tensor
from ...hints import Ints
from ...ops.creation import ones, zeros
from .. import functional as F
from ..parameter import Parameter
from .linear import Placement
from .module import Module
from .showing import settings

__all__ = ["BatchNorm1d", "BatchNorm2d", "GroupNorm", "LayerNorm"]


class _BatchNorm(Module):
    _version = 2
    _ndims: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        *,
        bias: bool = True,
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self.register_parameter("weight", Parameter(ones(num_features, **placement)) if affine else None)
        self.register_parameter("bias", Parameter(zeros(num_features, **placement)) if affine and bias else None)
        mean = zeros(num_features, **placement)
        for name, start in (
            ("running_mean", mean),
            ("running_var", mean + 1),
            ("num_batches_tracked", mean.new_zeros((), dtype=int)),
        ):
            self.register_buffer(name, start if track_running_stats else None)

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in self._ndims:
            raise ValueError(
                f"expected {' or '.join(f'{each}D' for each in self._ndims)} input (got {input.ndim}D input)"
            )
        counts = self.training and self.track_running_stats
        momentum = self.momentum
        if momentum is None:  # the running statistics are then a plain average of all the batches
            momentum = 1 / (int(self.num_batches_tracked) + 1) if counts else 0
        uses_batch = self.training or not self.track_running_stats
        result = F.batch_norm(
            input, self.running_mean, self.running_var, self.weight, self.bias, uses_batch, momentum, self.eps
        )
        if counts:
            self.num_batches_tracked.add_(1)
        return result

    def extra_repr(self) -> str:
        shown = f"{self.num_features}, {settings(self, 'eps', 'momentum', 'affine')}, bias={self.bias is not None}"
        return f"{shown}, track_running_stats={self.track_running_stats}"


class BatchNorm1d(_BatchNorm):
    """Standardises each feature over the batch while training, and by running averages after `eval()`.

    >>> nn.BatchNorm1d(1)(tensor([[1.0], [3.0]]))
    tensor([[-1.0000],
            [ 1.0000]], grad_fn=<NativeBatchNormBackward0>)
    """

    _ndims = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Standardises each channel over the batch and the pixels while training, and by running averages after `eval()`.

    >>> nn.BatchNorm2d(3)
    BatchNorm2d(3, eps=1e-05, momentum=0.1, affine=True, bias=True, track_running_stats=True)
    """

    _ndims = (4,)


class LayerNorm(Module):
    """Standardises each example on its own, over its last axes. Training and evaluation are the same.

    >>> nn.LayerNorm(2)(tensor([[1.0, 3.0]]))
    tensor([[-1.0000,  1.0000]], grad_fn=<NativeLayerNormBackward0>)
    """

    def __init__(
        self,
        normalized_shape: Ints,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        **placement: Unpack[Placement],
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = shapes.integers(normalized_shape, "normalized_shape")
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self.register_parameter("weight", Parameter(ones(shape, **placement)) if elementwise_affine else None)
        self.register_parameter("bias", Parameter(zeros(shape, **placement)) if elementwise_affine and bias else None)

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {settings(self, 'eps', 'elementwise_affine')}, bias={self.bias is not None}"


class GroupNorm(Module):
    """Standardises each group of channels of each example on its own. Training and evaluation are the same.

    >>> nn.GroupNorm(2, 6)(ones(1, 6, 4, 4)).shape
    torch.Size([1, 6, 4, 4])
    """

    def __init__(
        self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True, **placement: Unpack[Placement]
    ) -> None:
        super().__init__()
        if num_groups <= 0 or num_channels % num_groups:
            raise ValueError(f"num_channels ({num_channels}) must be divisible by num_groups ({num_groups})")
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        self.register_parameter("weight", Parameter(ones(num_channels, **placement)) if affine else None)
        self.register_parameter("bias", Parameter(zeros(num_channels, **placement)) if affine else None)

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_groups}, {self.num_channels}, {settings(self, 'eps', 'affine')}, bias={self.affine}"
