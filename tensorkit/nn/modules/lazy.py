"""Layers that learn how wide their input is at their first call, and then turn into the ordinary layer."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, ClassVar

from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import DeviceLike
from ...hints import Ints, Shape
from ..parameter import UninitializedBuffer, UninitializedParameter, is_lazy
from .base.saving import saved_tensors
from .batchnorm import BatchNorm1d, BatchNorm2d, BatchNorm3d
from .convolution import Conv1d, Conv2d, Conv3d, ConvTranspose1d, ConvTranspose2d
from .linear import Linear
from .module import Module

__all__ = [
    "LazyBatchNorm1d",
    "LazyBatchNorm2d",
    "LazyBatchNorm3d",
    "LazyConv1d",
    "LazyConv2d",
    "LazyConv3d",
    "LazyConvTranspose1d",
    "LazyConvTranspose2d",
    "LazyLinear",
]

if TYPE_CHECKING:
    _AModule = Module
else:
    _AModule = object


class LazyModuleMixin(_AModule):
    """List it before Module among a layer's bases, and write `initialize_parameters`. A hook calls that, once."""

    cls_to_become: ClassVar[type | None] = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._wait_for_an_input()

    def _wait_for_an_input(self) -> None:
        self._initialize_hook = self.register_forward_pre_hook(_initialize, with_kwargs=True)

    def initialize_parameters(self, *args: Any, **kwargs: Any) -> None:
        """From the arguments of the first call, `materialize` each uninitialized tensor and fill it."""
        raise NotImplementedError(f"initialize_parameters is not implemented for {type(self).__name__}")

    def has_uninitialized_params(self) -> bool:
        return any(map(is_lazy, itertools.chain(self._parameters.values(), self._buffers.values())))

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any, **kwargs: Any) -> None:
        """A saved state tells the sizes too."""
        for name, own in saved_tensors(self).items():
            saved = state_dict.get(prefix + name)
            if is_lazy(own) and isinstance(saved, Tensor) and not is_lazy(saved):
                own.materialize(saved.shape)
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)


def _initialize(module: LazyModuleMixin, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    module.initialize_parameters(*args, **kwargs)
    if module.has_uninitialized_params():
        raise RuntimeError(f"module {module._get_name()} has not been fully initialized by initialize_parameters()")
    module._initialize_hook.remove()
    del module._initialize_hook
    if module.cls_to_become is not None:
        module.__class__ = module.cls_to_become


class _Lazy(LazyModuleMixin):
    """A built-in layer that is made with a width of 0."""

    _width: ClassVar[str]  # The attribute that holds it.

    def _measure(self, input: Tensor) -> int:
        raise NotImplementedError

    def _final_weight_shape(self) -> Shape:
        raise NotImplementedError

    def reset_parameters(self) -> None:
        """No random numbers are drawn until the sizes are known."""
        if "_initialize_hook" not in vars(self):  # It is still being made.
            self._make_placeholders()
        elif getattr(self, self._width) and not self.has_uninitialized_params():
            super().reset_parameters()  # type: ignore[misc]

    def _make_placeholders(self) -> None:
        for table, kind in (self._parameters, UninitializedParameter), (self._buffers, UninitializedBuffer):
            for name, each in table.items():
                if each is not None and each.is_floating_point():
                    table[name] = kind(device=each.device, dtype=each.dtype)

    def initialize_parameters(self, input: Tensor, *args: Any, **kwargs: Any) -> None:
        setattr(self, self._width, self._measure(input))
        if self.has_uninitialized_params():
            for name, each in saved_tensors(self).items():
                if is_lazy(each):
                    each.materialize(self._final_weight_shape() if name == "weight" else self._outputs())
            self.reset_parameters()

    def _outputs(self) -> int:
        return self._final_weight_shape()[0]

    def forward(self, input: Tensor, *args: Any, **kwargs: Any) -> Any:
        """Only a direct call of `forward` gets here, since it skips the hook."""
        _initialize(self, (input,), {})
        return self.forward(input, *args, **kwargs)  # which by now is the ordinary layer's

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_initialize_hook" not in state:  # a pickle from 0.1.0
            self._make_placeholders()
            self._wait_for_an_input()


class LazyLinear(_Lazy, Linear):
    """A Linear that takes `in_features` from its first input.

    >>> layer = nn.LazyLinear(2)
    >>> _ = layer(ones(5, 4))
    >>> layer
    Linear(in_features=4, out_features=2, bias=True)
    """

    cls_to_become, _width = Linear, "in_features"

    def __init__(
        self, out_features: int, bias: bool = True, device: DeviceLike = None, dtype: dtypes.dtype | None = None
    ) -> None:
        super().__init__(0, out_features, bias, device=device, dtype=dtype)

    def _measure(self, input: Tensor) -> int:
        return input.size(-1)

    def _final_weight_shape(self) -> Shape:
        return self.out_features, self.in_features


class _LazyFilters(_Lazy):
    _width = "in_channels"

    def _measure(self, input: Tensor) -> int:
        ndim = len(self.kernel_size) + 1
        if input.ndim not in (ndim, ndim + 1):
            raise RuntimeError(f"Expected {ndim}D (unbatched) or {ndim + 1}D (batched) input, but got {input.ndim}D")
        if (channels := input.shape[-ndim]) % self.groups:
            raise ValueError(f"in_channels must be divisible by groups, but they are {channels} and {self.groups}")
        return channels

    def _final_weight_shape(self) -> Shape:
        return tuple(self._weight_shape())

    def _outputs(self) -> int:
        return int(self.out_channels)


class _LazyConvolution(_LazyFilters):
    def __init__(
        self,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints | str = 0,
        dilation: Ints = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        settings = stride, padding, dilation, groups, bias, padding_mode
        super().__init__(0, out_channels, kernel_size, *settings, device, dtype)


class _LazyTransposedConvolution(_LazyFilters):
    def __init__(
        self,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Ints = 1,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
    ) -> None:
        settings = stride, padding, output_padding, groups, bias, dilation, padding_mode
        super().__init__(0, out_channels, kernel_size, *settings, device, dtype)


class LazyConv1d(_LazyConvolution, Conv1d):
    """A Conv1d that takes `in_channels` from its first input.

    >>> nn.LazyConv1d(8, 5)(ones(1, 3, 32)).shape
    torch.Size([1, 8, 28])
    """

    cls_to_become = Conv1d


class LazyConv2d(_LazyConvolution, Conv2d):
    """A Conv2d that takes `in_channels` from its first input.

    >>> nn.LazyConv2d(8, 5)(ones(1, 3, 32, 32)).shape
    torch.Size([1, 8, 28, 28])
    """

    cls_to_become = Conv2d


class LazyConv3d(_LazyConvolution, Conv3d):
    """A Conv3d that takes `in_channels` from its first input.

    >>> nn.LazyConv3d(8, 2)(ones(1, 3, 4, 4, 4)).shape
    torch.Size([1, 8, 3, 3, 3])
    """

    cls_to_become = Conv3d


class LazyConvTranspose1d(_LazyTransposedConvolution, ConvTranspose1d):
    """A ConvTranspose1d that takes `in_channels` from its first input.

    >>> nn.LazyConvTranspose1d(3, 2, stride=2)(ones(1, 8, 4)).shape
    torch.Size([1, 3, 8])
    """

    cls_to_become = ConvTranspose1d


class LazyConvTranspose2d(_LazyTransposedConvolution, ConvTranspose2d):
    """A ConvTranspose2d that takes `in_channels` from its first input.

    >>> nn.LazyConvTranspose2d(3, 2, stride=2)(ones(1, 8, 4, 4)).shape
    torch.Size([1, 3, 8, 8])
    """

    cls_to_become = ConvTranspose2d


class _LazyNorm(_Lazy):
    _width = "num_features"

    def __init__(
        self,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(0, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    def _measure(self, input: Tensor) -> int:
        return input.size(1)

    def _final_weight_shape(self) -> Shape:
        return (self.num_features,)


class LazyBatchNorm1d(_LazyNorm, BatchNorm1d):
    """A BatchNorm1d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm1d()(ones(5, 3)).shape
    torch.Size([5, 3])
    """

    cls_to_become = BatchNorm1d


class LazyBatchNorm2d(_LazyNorm, BatchNorm2d):
    """A BatchNorm2d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm2d()(ones(5, 3, 2, 2)).shape
    torch.Size([5, 3, 2, 2])
    """

    cls_to_become = BatchNorm2d


class LazyBatchNorm3d(_LazyNorm, BatchNorm3d):
    """A BatchNorm3d that takes `num_features` from its first input.

    >>> nn.LazyBatchNorm3d()(ones(5, 3, 2, 2, 2)).shape
    torch.Size([5, 3, 2, 2, 2])
    """

    cls_to_become = BatchNorm3d
