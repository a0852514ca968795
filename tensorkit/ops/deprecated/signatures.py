"""Old code puts the factor before the tensor, as in `p.add_(-lr, grad)`. PyTorch still runs that, with a warning."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, cast

from ...boundary import Function
from ...core.tensor import Tensor
from ...errors.lines import warn


def may_come_second(keyword: str) -> Callable[[Function], Function]:
    """Let a keyword argument also be given as an extra positional one, right after `input`."""

    def decorate(function: Function) -> Function:
        usual_count = function.__code__.co_argcount

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if len(args) <= usual_count:
                return function(*args, **kwargs) if kwargs else function(*args)
            if len(args) > usual_count + 1 or keyword in kwargs or not _is_number_then_tensor(*args[1:3]):
                return function(*args, **kwargs)
            warn(f"This overload of {function.__name__} is deprecated: give the number last, as {keyword}=.", once=True)
            input, number, *others = args
            return function(input, *others, **{keyword: number}, **kwargs)

        return cast(Function, call)

    return decorate


def _is_number_then_tensor(first: object, second: object) -> bool:
    return isinstance(second, Tensor) and not getattr(first, "ndim", 0)
