"""Layers that standardize each channel, and can keep running statistics to use after `eval()`."""

from __future__ import annotations

from typing import Any, ClassVar

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...errors.lines import warn
from ...ops.creation.factories import empty, ones, zeros
from .. import functional as F
from .. import init
from ..parameter import Parameter
from .module import Module
from .showing import settings

__all__ = ["BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "InstanceNorm1d", "InstanceNorm2d", "InstanceNorm3d"]


class _NormBase(Module):
    _version = 2  # The first had no `num_batches_tracked`.
    _ndims: ClassVar[tuple[int, ...]]  # that an input may have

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
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        for name, wanted in ("weight", affine), ("bias", affine and bias):
            blank = Parameter(empty(num_features, device=device, dtype=dtype)) if wanted else None
            self.register_parameter(name, blank)
        statistics = {
            "running_mean": zeros(num_features, device=device, dtype=dtype),
            "running_var": ones(num_features, device=device, dtype=dtype),
            "num_batches_tracked": zeros((), device=device, dtype=dtypes.int64),
        }
        for name, start in statistics.items():
            self.register_buffer(name, start if track_running_stats else None)
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        if self.track_running_stats:
            init.zeros_(self.running_mean)
            init.ones_(self.running_var)
            init.zeros_(self.num_batches_tracked)

    def reset_parameters(self) -> None:
        """At first the scaling and the shifting change nothing. It also forgets the running statistics."""
        self.reset_running_stats()
        if self.weight is not None:
            init.ones_(self.weight)
        if self.bias is not None:
            init.zeros_(self.bias)

    def _check_input_dim(self, input: Tensor) -> None:
        if input.ndim not in self._ndims:
            expected = " or ".join(f"{each}D" for each in self._ndims)
            raise ValueError(f"expected {expected} input (got {input.ndim}D input)")

    def _load_from_state_dict(
        self, state_dict: dict[str, Any], prefix: str, local_metadata: dict[str, Any], *args: Any, **kwargs: Any
    ) -> None:
        """A state from before batches were counted, or one that does not say its version, leaves the count alone."""
        if self.track_running_stats and (local_metadata.get("version") or 1) < 2:
            count = self.num_batches_tracked
            is_known = count is not None and not count.is_meta
            state_dict.setdefault(f"{prefix}num_batches_tracked", count if is_known else zeros((), dtype=dtypes.int64))
        super()._load_from_state_dict(state_dict, prefix, local_metadata, *args, **kwargs)

    def extra_repr(self) -> str:
        shown = f"{self.num_features}, {settings(self, 'eps', 'momentum', 'affine')}, bias={self.bias is not None}"
        return f"{shown}, track_running_stats={self.track_running_stats}"


class _BatchNorm(_NormBase):
    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        is_tracking = self.training and self.track_running_stats
        count = self.num_batches_tracked if is_tracking else None
        uses_batch = self.training or self.running_mean is None
        momentum = self.momentum
        if momentum is None:  # the running statistics are then a plain average of all the batches
            momentum = 0 if count is None else 1 / (int(count) + 1)
        # Switching `track_running_stats` off later freezes the statistics.
        mean, var = (None, None) if uses_batch and not is_tracking else (self.running_mean, self.running_var)
        result = F.batch_norm(input, mean, var, self.weight, self.bias, uses_batch, momentum, self.eps)
        if count is not None:
            count.add_(1)
        return result


class BatchNorm1d(_BatchNorm):
    """Standardizes each feature over the batch while training, and by running averages after `eval()`.

    >>> nn.BatchNorm1d(1)(tensor([[1.0], [3.0]]))
    tensor([[-1.0000],
            [ 1.0000]], grad_fn=<NativeBatchNormBackward0>)
    """

    _ndims = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Standardizes each channel over the batch and the pixels while training, and by running averages after `eval()`.

    >>> nn.BatchNorm2d(3)
    BatchNorm2d(3, eps=1e-05, momentum=0.1, affine=True, bias=True, track_running_stats=True)
    """

    _ndims = (4,)


class BatchNorm3d(_BatchNorm):
    """BatchNorm2d for a batch of volumes.

    >>> nn.BatchNorm3d(3)(ones(2, 3, 4, 4, 4)).shape
    torch.Size([2, 3, 4, 4, 4])
    """

    _ndims = (5,)


class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        is_batch = input.ndim != self._ndims[0]
        batch = input if is_batch else input.unsqueeze(0)
        if batch.size(1) != self.num_features:
            axis, sizes = f"input's size at dim={int(is_batch)}", f"({self.num_features}), but got: {batch.size(1)}"
            if self.affine:
                raise ValueError(f"expected {axis} to match num_features {sizes}")
            warn(f"{axis} does not match num_features {sizes}. Without affine=True the number is not used.")
        uses_input = self.training or not self.track_running_stats
        result = F.instance_norm(
            batch, self.running_mean, self.running_var, self.weight, self.bias, uses_input, self.momentum or 0, self.eps
        )
        return result if is_batch else result.squeeze(0)


class InstanceNorm1d(_InstanceNorm):
    """Standardizes each channel of each sequence on its own. By default it learns and remembers nothing.

    >>> nn.InstanceNorm1d(1)(tensor([[1.0, 3.0]]))
    tensor([[-1.0000,  1.0000]])
    """

    _ndims = (2, 3)


class InstanceNorm2d(_InstanceNorm):
    """Standardizes each channel of each image on its own. By default it learns and remembers nothing.

    >>> nn.InstanceNorm2d(3)
    InstanceNorm2d(3, eps=1e-05, momentum=0.1, affine=False, bias=False, track_running_stats=False)
    """

    _ndims = (3, 4)


class InstanceNorm3d(_InstanceNorm):
    """InstanceNorm2d for volumes.

    >>> nn.InstanceNorm3d(3)(ones(2, 3, 4, 4, 4)).shape
    torch.Size([2, 3, 4, 4, 4])
    """

    _ndims = (4, 5)
