"""Layers that learn how wide their input is at their first call, and then turn into the ordinary layer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...hints import Ints
from ..parameter import Parameter, UninitializedParameter
from .convolution import Conv2d
from .linear import Linear
from .module import Module, dotted
from .normalization import BatchNorm1d, BatchNorm2d

__all__ = ["LazyBatchNorm1d", "LazyBatchNorm2d", "LazyConv2d", "LazyLinear"]


class _Lazy(Module):
    _becomes: ClassVar[type[Module]]

    def reset_parameters(self) -> None:
        """No random numbers are drawn until the sizes are known."""
        for name, each in list(self.named_parameters()):
            if not isinstance(each, UninitializedParameter):
                setattr(self, name, UninitializedParameter(each.new_empty(0)))

    def _become_ordinary(self, *weight_shape: int) -> None:
        for name, each in self.named_parameters():
            each.__class__ = Parameter  # the same object, so an optimiser that holds it still does
            each.data = each.new_empty(weight_shape if name == "weight" else weight_shape[0])
        self.__class__ = self._becomes  # type: ignore[assignment]
        self.reset_parameters()  # from here on, `self` has the ordinary layer's methods


class LazyLinear(_Lazy, Linear):
    """A Linear that takes `in_features` from its first input.

    >>> layer = nn.LazyLinear(2)
    >>> _ = layer(ones(5, 4))
    >>> layer
    Linear(in_features=4, out_features=2, bias=True)
    """

    _becomes = Linear

    def __init__(
        self, out_features: int, bias: bool = True, device: DeviceLike = None, dtype: dtypes.dtype | None = None
    ) -> None:
        super().__init__(0, out_features, bias, device=device, dtype=dtype)

    def _materialize(self, inputs: int) -> None:
        self.in_features = inputs
        self._become_ordinary(self.out_features, inputs)

    def _prepare_for(self, saved: Mapping[str, Any], path: str) -> None:
        weight = saved.get(dotted(path, "weight"))
        if isinstance(weight, Tensor) and weight.ndim == 2:
            self._materialize(weight.shape[1])

    def forward(self, input: Tensor) -> Tensor:
        self._materialize(input.size(-1))
        return self.forward(input)  # which by now is the ordinary layer's


class LazyConv2d(_Lazy, Conv2d):
    """A Conv2d that takes `in_channels` from its first input.

    >>> nn.LazyConv2d(8, 5)(ones(1, 3, 32, 32)).shape
    torch.Size([1, 8, 28, 28])
    """

    _becomes = Conv2d

    def __init__(self, out_channels: int, kernel_size: Ints, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, out_channels, kernel_size, *args, **kwargs)

    def _materialize(self, inputs: int) -> None:
        if inputs % self.groups:
            raise ValueError(f"in_channels must be divisible by groups, but they are {inputs} and {self.groups}")
        self.in_channels = inputs
        self._become_ordinary(*self._weight_shape())

    def _prepare_for(self, saved: Mapping[str, Any], path: str) -> None:
        weight = saved.get(dotted(path, "weight"))
        if isinstance(weight, Tensor) and weight.ndim == 4:
            self._materialize(weight.shape[1] * self.groups)

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in (3, 4):
            raise RuntimeError(f"Expected 3D (unbatched) or 4D (batched) input to conv2d, but got {input.ndim}D")
        self._materialize(input.shape[-3])
        return self.forward(input)  # which by now is the ordinary layer's


class _LazyNorm(_Lazy):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)  # type: ignore[call-arg]

    def _materialize(self, features: int) -> None:
        self.num_features = features
        for name in ("running_mean", "running_var"):
            if self._buffers[name] is not None:
                self._buffers[name] = self._buffers[name].new_empty(features)
        self._become_ordinary(features)

    def _prepare_for(self, saved: Mapping[str, Any], path: str) -> None:
        per_feature = saved.get(dotted(path, "weight" if self.affine else "running_mean"))
        if isinstance(per_feature, Tensor) and per_feature.ndim == 1:
            self._materialize(len(per_feature))

    def forward(self, input: Tensor) -> Tensor:
        self._materialize(input.size(1))
        return self.forward(input)  # which by now is the ordinary layer's


class LazyBatchNorm1d(_LazyNorm, BatchNorm1d):
    """A BatchNorm1d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm1d()(ones(5, 3)).shape
    torch.Size([5, 3])
    """

    _becomes = BatchNorm1d


class LazyBatchNorm2d(_LazyNorm, BatchNorm2d):
    """A BatchNorm2d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm2d()(ones(5, 3, 2, 2)).shape
    torch.Size([5, 3, 2, 2])
    """

    _becomes = BatchNorm2d
