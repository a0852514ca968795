"""Layers that learn how wide their input is at their first call, and then turn into the ordinary layer."""

from __future__ import annotations

from typing import Any, ClassVar, Unpack

from ..._tensor import Tensor
from ...hints import Ints
from .. import init
from ..parameter import Parameter, UninitializedParameter
from .images import Conv2d
from .linear import Linear, Placement
from .module import Module
from .normalization import BatchNorm1d, BatchNorm2d

__all__ = ["LazyBatchNorm1d", "LazyBatchNorm2d", "LazyConv2d", "LazyLinear"]


def _blank(layer: Module) -> None:
    for name, each in list(layer.named_parameters()):
        setattr(layer, name, UninitializedParameter(each.new_empty(0)))


def _become(layer: Module, kind: type[Module], *weight_shape: int) -> None:
    for name, each in layer.named_parameters():
        each.__class__ = Parameter  # the same object, so an optimiser that holds it still does
        each.data = each.new_empty(weight_shape if name == "weight" else weight_shape[0])
    layer.__class__ = kind


class _Lazy(Module):
    def reset_parameters(self) -> None:
        """No random numbers are drawn until the sizes are known."""
        _blank(self)


class LazyLinear(_Lazy, Linear):
    """A Linear that takes `in_features` from its first input.

    >>> layer = nn.LazyLinear(2)
    >>> _ = layer(ones(5, 4))
    >>> layer
    Linear(in_features=4, out_features=2, bias=True)
    """

    def __init__(self, out_features: int, bias: bool = True, **placement: Unpack[Placement]) -> None:
        super().__init__(0, out_features, bias, **placement)

    def _settle(self, inputs: int) -> None:
        self.in_features = inputs
        _become(self, Linear, self.out_features, inputs)
        self.reset_parameters()

    def _prepare_for(self, weight: Any) -> None:
        if isinstance(weight, Tensor) and weight.ndim == 2:
            self._settle(weight.shape[1])

    def forward(self, input: Tensor) -> Tensor:
        self._settle(input.size(-1))
        return Linear.forward(self, input)


class LazyConv2d(_Lazy, Conv2d):
    """A Conv2d that takes `in_channels` from its first input.

    >>> nn.LazyConv2d(8, 5)(ones(1, 3, 32, 32)).shape
    torch.Size([1, 8, 28, 28])
    """

    def __init__(self, out_channels: int, kernel_size: Ints, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, out_channels, kernel_size, *args, **kwargs)

    def _settle(self, inputs: int) -> None:
        if inputs % self.groups:
            raise ValueError(f"in_channels must be divisible by groups, but they are {inputs} and {self.groups}")
        self.in_channels = inputs
        _become(self, Conv2d, self.out_channels, inputs // self.groups, *self.kernel_size)
        self.reset_parameters()

    def _prepare_for(self, weight: Any) -> None:
        if isinstance(weight, Tensor) and weight.ndim == 4:
            self._settle(weight.shape[1] * self.groups)

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in (3, 4):
            raise RuntimeError(f"Expected 3D (unbatched) or 4D (batched) input to conv2d, but got {input.ndim}D")
        self._settle(input.shape[-3])
        return Conv2d.forward(self, input)


class _LazyNorm(Module):
    _kind: ClassVar[type[Module]]

    def __init__(self, eps: float = 1e-5, momentum: float | None = 0.1, **placement: Unpack[Placement]) -> None:
        super().__init__(0, eps, momentum, **placement)  # type: ignore[call-arg, misc]
        _blank(self)

    def _settle(self, features: int) -> None:
        self.num_features = features
        _become(self, self._kind, features)
        self.running_mean = init.zeros_(self.bias).detach().clone()
        self.running_var = init.ones_(self.weight).detach().clone()

    def _prepare_for(self, weight: Any) -> None:
        if isinstance(weight, Tensor) and weight.ndim == 1:
            self._settle(len(weight))

    def forward(self, input: Tensor) -> Tensor:
        self._settle(input.size(1))
        return self.forward(input)  # which by now is the ordinary layer's


class LazyBatchNorm1d(_LazyNorm, BatchNorm1d):
    """A BatchNorm1d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm1d()(ones(5, 3)).shape
    torch.Size([5, 3])
    """

    _kind = BatchNorm1d


class LazyBatchNorm2d(_LazyNorm, BatchNorm2d):
    """A BatchNorm2d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm2d()(ones(5, 3, 2, 2)).shape
    torch.Size([5, 3, 2, 2])
    """

    _kind = BatchNorm2d
