"""Hearing the operators, properties and plain methods of Tensor, such as `x + y`, `x.grad` and `x.dim()`.

They are too quick to afford a check. So `Tensor` has its real ones until the first mode, autocast block or instance
of a subclass appears. Then each is replaced by a wrapper, and it comes back a while after the last has gone.
"""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
from types import FunctionType, MethodType
from typing import Any

from ..core.tensor import Tensor
from . import heard
from .dispatch import Function, detour, in_use, overrides

# Python forgets what it has learned about a class whenever the class changes. So a loop that enters a mode at each
# step must not change Tensor at each step.
IDLE_USES_BEFORE_RESTORING = 10_000

wrappers: dict[str, Method | Property] = {}
_lock = threading.RLock()
_idle_uses: int | None = None  # None while Tensor has its real members.


def begin_use(key: object, value: object = None) -> None:
    """Have calls take their detours, until `key` is removed from `in_use`."""
    global _idle_uses
    with _lock:
        in_use[key] = value
        if _idle_uses is None:
            for name, wrapper in wrappers.items():
                if vars(Tensor).get(name) is wrapper.real:  # The learner may have put another in its place.
                    setattr(Tensor, name, wrapper)
        _idle_uses = 0


def _count_idle_use() -> None:
    global _idle_uses
    with _lock:
        if _idle_uses is not None:
            _idle_uses += 1
            if _idle_uses >= IDLE_USES_BEFORE_RESTORING:
                restore_if_idle()


def restore_if_idle() -> None:
    global _idle_uses
    with _lock:
        if not in_use:
            _idle_uses = None
            for name, wrapper in wrappers.items():
                if vars(Tensor).get(name) is wrapper:
                    setattr(Tensor, name, wrapper.real)


class Method:
    """It equals the real method, so that a table of handlers finds either by the other."""

    def __init__(self, name: str, real: Function) -> None:
        functools.update_wrapper(self, real)
        self.real = real
        self.__name__ = heard.RENAMED.get(name, name)
        self.__qualname__ = f"Tensor.{self.__name__}"

    def __get__(self, tensor: Tensor | None, owner: type | None = None) -> Any:
        if not in_use:
            _count_idle_use()
        function = self if in_use else self.real
        return function if tensor is None else MethodType(function, tensor)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return (detour(self, args, kwargs) or self.real)(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return self.real is getattr(other, "real", other)

    def __hash__(self) -> int:
        return hash(self.real)

    def __repr__(self) -> str:
        return f"<method '{self.__name__}' of 'Tensor' objects>"


class Operator(Method):
    def __init__(self, name: str, real: Function, takes: Function) -> None:
        super().__init__(name, real)
        self.method_name, self.takes = heard.OPERATORS.get(name), takes

    @property
    def heard_as(self) -> Function:
        return getattr(Tensor, self.method_name) if self.method_name else self

    def __call__(self, tensor: Tensor, other: Any) -> Any:
        if self.takes(other):
            return (detour(self.heard_as, (tensor, other), {}) or self.real)(tensor, other)
        if overrides(type(other)) and (instead := detour(self.heard_as, (tensor, other), {})):
            with contextlib.suppress(TypeError):  # If its `__torch_function__` declines, it may have the operator.
                return instead(tensor, other)
        return self.real(tensor, other)


class Iteration(Method):
    """`for row in x` is heard as `x.unbind(0)`."""

    def __call__(self, tensor: Tensor) -> Any:
        instead = detour(Tensor.unbind, (tensor, 0), {}) if tensor._metadata.ndim else None
        return iter(instead(tensor, 0)) if instead else self.real(tensor)


class Property(property):
    """As in PyTorch, `func.__name__` is "__get__" or "__set__", and `func.__self__.__name__` is the property's."""

    def __init__(self, name: str, real: property) -> None:
        super().__init__(real.fget, real.fset, real.fdel)
        self.real, self.__name__ = real, name

    def __get__(self, tensor: Any, owner: type | None = None) -> Any:
        if not in_use:
            _count_idle_use()
        if tensor is None:
            return self
        may_be_heard = in_use and not heard.is_internal(sys._getframe(1).f_globals.get("__name__"))
        if may_be_heard and (instead := detour(self.__get__, (tensor,), {})):
            return instead(tensor)
        return self.real.__get__(tensor)

    def __set__(self, tensor: Any, value: Any) -> None:
        (detour(self.__set__, (tensor, value), {}) or self.real.__set__)(tensor, value)

    def __delete__(self, tensor: Any) -> None:
        (detour(self.__delete__, (tensor,), {}) or self.real.__delete__)(tensor)


def prepare_wrapper(name: str, member: Any) -> None:
    """Make the wrapper for a member that has no check of its own, if PyTorch lets it be heard."""
    if name == "__iter__":
        wrappers[name] = Iteration(name, member)
    elif isinstance(member, property):
        wrappers[name] = Property(name, member)
    elif isinstance(member, FunctionType) and heard.is_heard(member.__module__, name):
        takes = getattr(member, "takes", None)  # An operator can say whether something is an operand for it.
        wrappers[name] = Operator(name, member, takes) if takes else Method(name, member)
