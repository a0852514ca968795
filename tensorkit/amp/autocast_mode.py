"""Turning autocast on and off."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

from ..core import dtypes
from ..devices import registry
from ..errors.lines import warn
from ..overrides import dispatch
from ..overrides.members import begin_use
from . import casting
from .casting import Setting, state

Function = TypeVar("Function", bound=Callable[..., Any])


class _OpenBlocks(threading.local):
    def __init__(self) -> None:
        self.stack: list[tuple[object, Setting, bool]] = []  # Each one's key in `in_use`, and what it must put back.


_open = _OpenBlocks()


class autocast:
    """In this block, or decorated function, products run in 16 bits and losses in float32. Weights stay as they are.

    Put the forward pass and the loss inside it, and `backward` and the optimizer's step after it.

    >>> with autocast("cpu"):
    ...     (ones(2, 2) @ ones(2, 2)).dtype
    torch.bfloat16
    """

    def __init__(
        self,
        device_type: str,
        dtype: dtypes.dtype | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        if not isinstance(device_type, str):
            raise ValueError(f"Expected `device_type` of type `str`, got {device_type!r}\nPass a device's .type.")
        if not isinstance(enabled, bool):
            raise TypeError(f"autocast(): argument 'enabled' must be bool, not {type(enabled).__name__}")
        if not isinstance(dtype, dtypes.dtype | None):
            raise TypeError(f"autocast(): argument 'dtype' must be torch.dtype, not {type(dtype).__name__}")
        self.device = _checked(device_type)
        self.fast_dtype = get_autocast_dtype(device_type) if dtype is None else dtype
        self._cache_enabled = state.cache_enabled if cache_enabled is None else cache_enabled
        self._enabled = enabled and self._is_possible()

    def _is_possible(self) -> bool:
        if self.device == "cuda" and isinstance(registry.find_gpu(), str):
            warn("CUDA is not available. Disabling autocast. Use autocast('cpu'), or cuda.simulate() first.")
            return False
        if self.device != "cuda" and not self.fast_dtype._is_half:
            warn(
                f"In {self.device.upper()} autocast, but the target dtype is not supported. Disabling autocast. "
                f"Choose bfloat16 or float16, not {self.fast_dtype}."
            )
            return False
        return True

    def __enter__(self) -> Self:
        _open.stack.append((key := object(), state.settings[self.device], state.cache_enabled))
        state.settings[self.device] = Setting(self._enabled, self.fast_dtype)
        state.cache_enabled = self._cache_enabled
        dispatch.state.autocast = casting.casting_form
        if self._enabled:
            begin_use(key)
        return self

    def __exit__(self, *exception: object) -> None:
        key, state.settings[self.device], state.cache_enabled = _open.stack.pop()
        dispatch.in_use.pop(key, None)
        if not _open.stack:
            dispatch.state.autocast = None
            state.cache.clear()

    def __call__(self, function: Function) -> Function:
        if not callable(function):
            raise TypeError(f"autocast decorates a function, not {type(function).__name__}")

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return cast(Function, call)


def _checked(device_type: str) -> str:
    if not is_autocast_available(device_type):
        raise RuntimeError(f"unknown device type for autocast: {device_type!r}\nUse 'cpu' or 'cuda'.")
    return device_type.partition(":")[0]


def is_autocast_available(device_type: str) -> bool:
    """Whether `autocast` takes this type of device.

    >>> amp.is_autocast_available("cpu")
    True
    """
    if not isinstance(device_type, str):
        raise TypeError(f"argument 'device_type' must be str, not {type(device_type).__name__}")
    return device_type.partition(":")[0] in state.settings


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    """Whether autocast is on for this type of device.

    >>> with autocast("cpu"):
    ...     is_autocast_enabled("cpu"), is_autocast_enabled()
    (True, False)
    """
    return state.settings[_checked(device_type)].enabled


def get_autocast_dtype(device_type: str) -> dtypes.dtype:
    """The dtype that autocast runs products in on this type of device.

    >>> get_autocast_dtype("cpu")
    torch.bfloat16
    """
    return state.settings[_checked(device_type)].dtype


def as_it_is_now(device_type: str) -> autocast:
    """A block that brings the present setting back later, such as during a backward pass."""
    return autocast(device_type, get_autocast_dtype(device_type), is_autocast_enabled(device_type))


def custom_fwd(
    fwd: Callable[..., Any] | None = None, *, device_type: str, cast_inputs: dtypes.dtype | None = None
) -> Any:
    """Decorates a `Function`'s forward. Under autocast, `cast_inputs` converts its inputs and turns autocast off.

    >>> class Exact(autograd.Function):
    ...     @staticmethod
    ...     @amp.custom_fwd(device_type="cpu", cast_inputs=float32)
    ...     def forward(ctx, x):
    ...         return x @ x
    >>> with autocast("cpu"):
    ...     Exact.apply(eye(2, dtype=bfloat16)).dtype
    torch.float32
    """
    if fwd is None:
        return functools.partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)
    device_type = _checked(device_type)

    @functools.wraps(fwd)
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        ctx._autocast = as_it_is_now(device_type)
        if cast_inputs is not None and is_autocast_enabled(device_type):
            ctx._autocast = autocast(device_type, enabled=False)
            args, kwargs = casting.cast((args, kwargs), device_type, cast_inputs)
        with ctx._autocast:
            return fwd(ctx, *args, **kwargs)

    return forward


def custom_bwd(bwd: Callable[..., Any] | None = None, *, device_type: str) -> Any:
    """Decorates a `Function`'s backward, which then runs with the autocast setting that its `custom_fwd` had.

    >>> class Square(autograd.Function):
    ...     forward = staticmethod(amp.custom_fwd(lambda ctx, x: x @ x, device_type="cpu"))
    ...     backward = staticmethod(amp.custom_bwd(lambda ctx, grad: print((grad @ eye(2)).dtype), device_type="cpu"))
    >>> with autocast("cpu"):
    ...     y = Square.apply(eye(2, requires_grad=True))
    >>> y.sum().backward()
    torch.bfloat16
    """
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)
    _checked(device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, *grads: Any) -> Any:
        if not hasattr(ctx, "_autocast"):
            raise AttributeError("custom_bwd needs the same Function's forward to be decorated with custom_fwd")
        with ctx._autocast:
            return bwd(ctx, *grads)

    return backward
