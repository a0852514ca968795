"""Who gets a public call before its function does: first a mode, then a subclass among its arguments, then autocast.

Each of them may call the function again. It is switched off meanwhile, so that call goes to the next in line.
"""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from ..core.tensor import Tensor
from ..devices.foreign import CANNOT_MIX, is_from_pytorch
from . import heard

Function: TypeAlias = Callable[..., Any]

# The open modes and autocast blocks of all threads, and the living instances of subclasses.
# Nearly always there are none, and then a look at this is all that a call pays.
in_use: dict[object, object] = {}


class _State(threading.local):
    def __init__(self) -> None:
        self.modes: list[Any] = []  # The innermost is last.
        self.mode_keys: list[object] = []  # Their keys in `in_use`.
        self.modes_enabled = self.subclasses_enabled = True
        self.autocast: Callable[[Function], Function | None] | None = None  # It gives the form that casts, if any.


state = _State()


def detour(func: Function, args: Any, kwargs: dict[str, Any], is_heard: bool = True) -> Function | None:
    """What to call in place of `func`, if anything. The wrapper of a public function asks this itself."""
    if is_heard and not heard.is_internal(sys._getframe(2).f_globals.get("__name__")):
        overriders = overriders_among([*args, *kwargs.values()])
        if overriders or is_mode_enabled():
            return functools.partial(hand_over, func, overriders)
    return state.autocast(func) if state.autocast else None


def is_mode_enabled() -> bool:
    return bool(state.modes) and state.modes_enabled


def refuse_pytorchs_function(func: Function) -> None:
    """PyTorch offers its calls to anything with a `__torch_function__`, and would offer them again without end."""
    if is_from_pytorch(func):
        # An operator would swallow a TypeError, and this message with it.
        raise RuntimeError(f"PyTorch's {func.__name__} was given a tensorkit tensor.\n{CANNOT_MIX}")


def disabled_torch_function(func: Function, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    """A subclass that has this as its `__torch_function__` opts out, as Parameter does: its results are plain."""
    refuse_pytorchs_function(func)
    with subclasses_disabled():
        return func(*args, **(kwargs or {}))


def overrides(kind: type) -> bool:
    """Whether instances of this type get a say in the calls that they are passed to."""
    method = getattr(kind, "__torch_function__", disabled_torch_function)
    return kind is not Tensor and method is not disabled_torch_function and not is_from_pytorch(method)


def overriders_among(arguments: Iterable[Any]) -> list[Any]:
    """One argument of each type that overrides, from left to right, except that a subclass precedes its parent."""
    found: list[Any] = []
    for argument in arguments if state.subclasses_enabled else ():
        for each in argument if isinstance(argument, list | tuple) else (argument,):
            if (kind := type(each)) is not Tensor and overrides(kind) and kind not in map(type, found):
                parents = (place for place, other in enumerate(found) if isinstance(each, type(other)))
                found.insert(next(parents, len(found)), each)
    return found


def hand_over(func: Function, overriders: list[Any], /, *args: Any, **kwargs: Any) -> Any:
    """Offer the call to each `__torch_function__`, until one gives something other than NotImplemented."""
    types, asked = tuple(map(type, overriders)), []
    if is_mode_enabled():
        mode = state.modes.pop()
        try:
            result = mode.__torch_function__(func, types, args, kwargs)
        finally:
            state.modes.append(mode)
        if result is not NotImplemented:
            return result
        asked.append(type(mode))
    for each in overriders:
        if (result := each.__torch_function__(func, types, args, kwargs)) is not NotImplemented:
            return result
    names = ", ".join(kind.__name__ for kind in (*asked, *types))
    raise TypeError(
        f"Multiple dispatch failed for '{heard.full_name(func)}'; all __torch_function__ handlers returned "
        f"NotImplemented\nThose of these types were asked: {names}."
    )


@contextlib.contextmanager
def _disabled(modes_too: bool) -> Iterator[None]:
    before = state.modes_enabled, state.subclasses_enabled
    try:
        state.modes_enabled, state.subclasses_enabled = state.modes_enabled and not modes_too, False
        yield
    finally:
        state.modes_enabled, state.subclasses_enabled = before


def subclasses_disabled() -> contextlib.AbstractContextManager[None]:
    """A block in which instances of subclasses count as plain tensors."""
    return _disabled(modes_too=False)


def all_disabled() -> contextlib.AbstractContextManager[None]:
    """A block in which no `__torch_function__` is called, not even a mode's."""
    return _disabled(modes_too=True)
