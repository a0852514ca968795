"""Arguments that go by more than one keyword, or that have moved."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, cast

from ..boundary import Function


def also_named(**parameters: str) -> Callable[[Function], Function]:
    """With `also_named(sections="cuts")`, a call can give the parameter `cuts` as `sections=`.

    PyTorch has a signature for each type that an argument can have, and they often name it differently. And where its
    manual says `A`, the function may well take `input`.
    """

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            renamed = {parameters.get(name, name): value for name, value in kwargs.items()}
            if len(renamed) < len(kwargs):
                raise TypeError(f"{function.__name__}() got one argument under two names, among {', '.join(kwargs)}")
            return function(*args, **renamed)

        vars(call)["other_keywords"] = parameters
        return cast(Function, call)

    return decorate


def or_as_before(is_old_call: Callable[..., bool], old: Callable[..., Any]) -> Callable[[Function], Function]:
    """Where 0.1.0 took other arguments than PyTorch, a call that has them goes to `old`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return (old if is_old_call(*args, **kwargs) else function)(*args, **kwargs)

        return cast(Function, call)

    return decorate
