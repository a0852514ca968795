"""Layers that standardise their input, and then scale and shift it by learned amounts."""

from __future__ import annotations

from typing import ClassVar

from ... import shapes
from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...hints import Ints, Shape
from ...ops.creation.factories import empty
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module
from .showing import settings

__all__ = ["BatchNorm1d", "BatchNorm2d", "GroupNorm", "LayerNorm"]


class _Norm(Module):
    def __init__(self, shape: Shape, affine: bool, bias: bool, device: DeviceLike, dtype: dtypes.dtype | None) -> None:
        """Without `affine` there is neither a weight nor a bias."""
        super().__init__()
        for name, wanted in ("weight", affine), ("bias", affine and bias):
            self.register_parameter(name, Parameter(empty(shape, device=device, dtype=dtype)) if wanted else None)

    def reset_parameters(self) -> None:
        """At first the scaling and the shifting change nothing."""
        if self.weight is not None:
            init.ones_(self.weight)
        if self.bias is not None:
            init.zeros_(self.bias)


class _BatchNorm(_Norm):
    _version = 2
    _ndims: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__((num_features,), affine, bias, device, dtype)
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        statistics = {
            "running_mean": empty(num_features, device=device, dtype=dtype),
            "running_var": empty(num_features, device=device, dtype=dtype),
            "num_batches_tracked": empty((), device=device, dtype=dtypes.int64),
        }
        for name, blank in statistics.items():
            self.register_buffer(name, blank if track_running_stats else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """It also forgets the running statistics."""
        super().reset_parameters()
        if self.track_running_stats:
            init.zeros_(self.running_mean)
            init.ones_(self.running_var)
            init.zeros_(self.num_batches_tracked)

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in self._ndims:
            expected = " or ".join(f"{each}D" for each in self._ndims)
            raise ValueError(f"expected {expected} input (got {input.ndim}D input)")
        is_tracking = self.training and self.track_running_stats
        uses_batch = self.training or self.running_mean is None
        momentum = self.momentum
        if momentum is None:  # the running statistics are then a plain average of all the batches
            momentum = 1 / (int(self.num_batches_tracked) + 1) if is_tracking else 0
        # Switching `track_running_stats` off later freezes the statistics.
        mean, var = (None, None) if uses_batch and not is_tracking else (self.running_mean, self.running_var)
        result = F.batch_norm(input, mean, var, self.weight, self.bias, uses_batch, momentum, self.eps)
        if is_tracking:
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


class LayerNorm(_Norm):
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
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        shape = shapes.integers(normalized_shape, "normalized_shape")
        super().__init__(shape, elementwise_affine, bias, device, dtype)
        self.normalized_shape, self.eps, self.elementwise_affine = shape, eps, elementwise_affine
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {settings(self, 'eps', 'elementwise_affine')}, bias={self.bias is not None}"


class GroupNorm(_Norm):
    """Standardises each group of channels of each example on its own. Training and evaluation are the same.

    >>> nn.GroupNorm(2, 6)(ones(1, 6, 4, 4)).shape
    torch.Size([1, 6, 4, 4])
    """

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        if num_groups <= 0 or num_channels % num_groups:
            raise ValueError(f"num_channels ({num_channels}) must be divisible by num_groups ({num_groups})")
        super().__init__((num_channels,), affine, bias, device, dtype)
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        self.reset_parameters()

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.num_groups}, {self.num_channels}, {settings(self, 'eps', 'affine')}, bias={self.bias is not None}"
        )
