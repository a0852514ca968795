"""Turning the recording of operations off and on."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from ..core import grad_mode
from ..core.grad_mode import state

__all__ = [
    "enable_grad",
    "inference_mode",
    "is_grad_enabled",
    "is_inference_mode_enabled",
    "no_grad",
    "set_grad_enabled",
]

Function = TypeVar("Function", bound=Callable[..., Any])


class _GradMode:
    """Works in a `with` statement, and as a decorator with or without parentheses."""

    def __new__(cls, mode: Any = None, *rest: Any) -> Any:
        default: Any = cls
        return default()(mode) if callable(mode) else super().__new__(cls)

    def __init__(self, enabled: bool, inference: bool | None = None) -> None:
        if not isinstance(enabled, bool):
            raise TypeError(f"{type(self).__name__}(): argument 'mode' must be bool, not {type(enabled).__name__}")
        self._enabled, self._inference = enabled, inference
        if inference:
            grad_mode.inference_was_used = True
        self._outer: list[tuple[bool, bool]] = []

    def __enter__(self) -> None:
        self._outer.append((state.grad_enabled, state.inference))
        if self._inference is not None:
            state.inference = self._inference
        state.grad_enabled = self._enabled and not state.inference

    def __exit__(self, *exception: object) -> None:
        state.grad_enabled, state.inference = self._outer.pop()

    def __call__(self, function: Function) -> Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            # Not a `with` block: an interrupt can arrive just as `__exit__` is called, and skip it.
            outer = state.grad_enabled, state.inference
            try:
                if self._inference is not None:
                    state.inference = self._inference
                state.grad_enabled = self._enabled and not state.inference
                return function(*args, **kwargs)
            finally:
                state.grad_enabled, state.inference = outer

        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            # The mode holds while the generator runs, and not while it waits at a `yield`.
            generator = function(*args, **kwargs)
            resume, message = generator.send, None
            while True:
                try:
                    with _GradMode(self._enabled, self._inference):
                        item = resume(message)
                except StopIteration as stop:
                    return stop.value
                try:
                    resume, message = generator.send, (yield item)
                except BaseException as error:
                    resume, message = generator.throw, error

        return cast(Function, functools.wraps(function)(generate if inspect.isgeneratorfunction(function) else call))


class no_grad(_GradMode):
    """Record nothing: results do not require grad, and a leaf may be changed in place.

    >>> w = tensor([1.0, 2.0], requires_grad=True)
    >>> with no_grad():
    ...     w -= 0.5
    >>> w
    tensor([0.5000, 1.5000], requires_grad=True)
    """

    def __init__(self) -> None:
        super().__init__(False)


class enable_grad(_GradMode):
    """Record again, inside `no_grad`.

    >>> w = tensor(1.0, requires_grad=True)
    >>> with no_grad(), enable_grad():
    ...     print(w * 2)
    tensor(2., grad_fn=<MulBackward0>)
    """

    def __init__(self) -> None:
        super().__init__(True)


class set_grad_enabled(_GradMode):
    """Switch recording on or off: for a block, for a decorated function or, as a plain call, from now on.

    >>> with set_grad_enabled(False):
    ...     is_grad_enabled()
    False
    """

    def __init__(self, mode: bool) -> None:
        super().__init__(mode)
        super().__enter__()  # at once, since no `with` may follow

    def __enter__(self) -> None:
        if self._outer:
            state.grad_enabled = self._enabled and not state.inference
        else:
            super().__enter__()

    def __call__(self, function: Function) -> Function:
        if self._outer:
            self.__exit__()  # it was a decorator after all
        return super().__call__(function)

    def __repr__(self) -> str:
        return f"torch.autograd.grad_mode.set_grad_enabled(mode={self._enabled})"


class inference_mode(_GradMode):
    """A stricter `no_grad`: tensors made here can never be saved for a backward pass.

    >>> with inference_mode():
    ...     ones(2).is_inference()
    True
    """

    def __init__(self, mode: bool = True) -> None:
        super().__init__(not mode, mode)


def is_grad_enabled() -> bool:
    """Whether operations are being recorded.

    >>> is_grad_enabled()
    True
    """
    return state.grad_enabled


def is_inference_mode_enabled() -> bool:
    """Whether this code runs under `inference_mode`.

    >>> is_inference_mode_enabled()
    False
    """
    return state.inference
