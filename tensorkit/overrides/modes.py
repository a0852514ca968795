"""Modes, and the tools that let a function of your own be overridden as ours are."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

from .dispatch import Function, hand_over, in_use, is_mode_enabled, overriders_among, state
from .members import begin_use


class TorchFunctionMode:
    """Inside its `with` block, this thread's calls of functions, methods and operators go to `__torch_function__`.

    >>> class Announce(overrides.TorchFunctionMode):
    ...     def __torch_function__(self, func, types, args=(), kwargs=None):
    ...         print(func.__name__)
    ...         return func(*args, **(kwargs or {}))
    >>> with Announce():
    ...     y = ones(2) * 3
    ones
    mul
    """

    def __torch_function__(self, func: Function, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        """Give the call's result. The mode is off meanwhile, so calling `func` does the real work."""
        raise NotImplementedError(f"{type(self).__name__} must define __torch_function__")

    def __enter__(self) -> Self:
        begin_use(key := object())
        state.modes.append(self)
        state.mode_keys.append(key)
        return self

    def __exit__(self, *exception: object) -> None:
        state.modes.pop()
        del in_use[state.mode_keys.pop()]


def _get_current_function_mode_stack() -> list[TorchFunctionMode]:
    """This thread's open modes, the innermost last."""
    return list(state.modes)


def has_torch_function(relevant_args: Iterable[Any]) -> bool:
    """Whether a mode, or one of these arguments, wants a say in a call.

    >>> overrides.has_torch_function([ones(2), 3])
    False
    """
    arguments = list(relevant_args)
    return bool(arguments and is_mode_enabled()) or bool(overriders_among([arguments]))


def has_torch_function_unary(argument: Any, /) -> bool:
    """`has_torch_function` for one argument.

    >>> overrides.has_torch_function_unary(ones(2))
    False
    """
    return has_torch_function([argument])


def has_torch_function_variadic(*arguments: Any) -> bool:
    """`has_torch_function` for arguments that are given one by one.

    >>> overrides.has_torch_function_variadic(ones(2), 3)
    False
    """
    return has_torch_function(arguments)


def handle_torch_function(public_api: Function, relevant_args: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
    """Hand the call `public_api(*args, **kwargs)` to whoever `has_torch_function` found.

    >>> class Named:
    ...     @classmethod
    ...     def __torch_function__(cls, func, types, args=(), kwargs=None):
    ...         return func.__name__
    >>> overrides.handle_torch_function(print, [Named()])
    'print'
    """
    return hand_over(public_api, overriders_among([list(relevant_args)]), *args, **kwargs)


def is_tensor_like(inp: Any) -> bool:
    """Whether this is a tensor, or anything else with a `__torch_function__`.

    >>> overrides.is_tensor_like(ones(2)), overrides.is_tensor_like([1, 2])
    (True, False)
    """
    return hasattr(type(inp), "__torch_function__")
