"""The older names for mixed precision on the GPU. They still work, and warn."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from .. import amp
from ..core import dtypes
from ..namespaces import attribute_hooks

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd"]


def _warn_of(name: str, device: str = "'cuda'") -> None:
    message = f"`torch.cuda.amp.{name}(args...)` is deprecated. Write torch.amp.{name}({device}, ...)."
    warnings.warn(message, FutureWarning, stacklevel=3)


class autocast(amp.autocast):
    """`amp.autocast("cuda", ...)`."""

    def __init__(self, enabled: bool = True, dtype: dtypes.dtype = dtypes.float16, cache_enabled: bool = True) -> None:
        _warn_of("autocast")
        super().__init__("cuda", dtype, enabled, cache_enabled)


class GradScaler(amp.GradScaler):
    """`amp.GradScaler("cuda", ...)`."""

    def __init__(
        self,
        init_scale: float = 65536.0,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        _warn_of("GradScaler")
        super().__init__("cuda", init_scale, growth_factor, backoff_factor, growth_interval, enabled)


def custom_fwd(fwd: Callable[..., Any] | None = None, *, cast_inputs: dtypes.dtype | None = None) -> Any:
    """`amp.custom_fwd(..., device_type="cuda")`."""
    _warn_of("custom_fwd", "device_type='cuda'")
    return amp.custom_fwd(fwd, device_type="cuda", cast_inputs=cast_inputs)


def custom_bwd(bwd: Callable[..., Any]) -> Any:
    """`amp.custom_bwd(..., device_type="cuda")`."""
    _warn_of("custom_bwd", "device_type='cuda'")
    return amp.custom_bwd(bwd, device_type="cuda")


__getattr__, __dir__ = attribute_hooks(globals())
