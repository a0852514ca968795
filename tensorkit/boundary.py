"""Where the learner's code calls ours: public functions and operators.

On the way in, NumPy's and old PyTorch's spellings of arguments become today's. On the way out, an error is reworded.
A mode, a subclass or autocast may take the call over: see overrides/dispatch.py.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from .core.op import Op, apply
from .core.tensor import Tensor
from .errors.lines import warn
from .overrides import heard, members
from .overrides.dispatch import detour, hand_over, in_use, overriders_among
from .rewording import declines, for_learner, for_operator, is_operand, unsupported_operand

Function = TypeVar("Function", bound=Callable[..., Any])

_NUMPY_SPELLINGS = {"axis": "dim", "keepdims": "keepdim"}
_MAY_COME_SECOND: dict[Callable[..., Any], str] = {}


def public(function: Function) -> Function:
    """Mark a function that learners call."""
    return _guarded(function, function.__name__, is_method=False)


def _guarded(function: Function, name: str, is_method: bool) -> Function:
    is_heard = heard.is_heard(function.__module__, name)
    unusual = frozenset([*_NUMPY_SPELLINGS, *["out"] * is_method])

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            if in_use and (instead := detour(call, args, kwargs, is_heard)):
                return instead(*args, **kwargs)
            if not kwargs:
                return function(*args)
            return function(*args, **(kwargs if unusual.isdisjoint(kwargs) else _respelled(kwargs, is_method)))
        except Exception as error:
            if (retry := _other_way(call, args, kwargs, is_heard)) is None:
                # Reading a traceback? Your own line is above, and what went wrong is below.
                raise for_learner(error, function, args, kwargs) from error.__cause__
        return retry()

    return cast(Function, call)


def _other_way(call: Any, args: tuple[Any, ...], kwargs: dict[str, Any], is_heard: bool) -> Callable[[], Any] | None:
    """How a call that has failed can still be made, if it can."""
    if modern := _old_overload(call.__wrapped__, args, kwargs):
        return functools.partial(call, *modern[0], **modern[1])
    overriders = _unasked_overriders(args, kwargs) if is_heard else []
    return functools.partial(hand_over, call, overriders, *args, **kwargs) if overriders else None


def _unasked_overriders(args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """A type that is no tensor may have a `__torch_function__` too. It is looked for only once a call has failed."""
    if in_use or heard.is_internal(sys._getframe(3).f_globals.get("__name__")):
        return []
    return overriders_among([*args, *kwargs.values()])


_WRAPPER_CODE = public(public).__code__  # All the wrappers share it.


def may_come_second(keyword: str) -> Callable[[Function], Function]:
    """Old code puts the factor before the tensor, as in `p.add_(-lr, grad)`. PyTorch still runs that, and warns."""

    def mark(function: Function) -> Function:
        _MAY_COME_SECOND[function] = keyword
        return function

    return mark


def _old_overload(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]] | None:
    """The arguments of such a call, as they are written today."""
    if (keyword := _MAY_COME_SECOND.get(function)) is None or keyword in kwargs:
        return None
    if len(args) != function.__code__.co_argcount + 1 or not isinstance(args[2], Tensor) or getattr(args[1], "ndim", 0):
        return None
    warn(f"This overload of {function.__name__} is deprecated: give the number last, as {keyword}=.", once=True)
    return (args[0], *args[2:]), {keyword: args[1], **kwargs}


def wrap_methods(cls: type) -> None:
    """Give each method a wrapper of its own.

    One function serves as `add(a, b)` and as `a.add(b)`, but only the first takes `out=`, and a mode tells them apart.
    """
    for name, member in list(vars(cls).items()):
        if getattr(member, "__code__", None) is _WRAPPER_CODE and name != "__iter__":
            function = member.__wrapped__
            method = _guarded(function, name, is_method="out" in function.__annotations__)
            method.__name__ = heard.RENAMED.get(name, name)
            method.__qualname__, method.__module__ = f"Tensor.{name}", "tensorkit"
            setattr(cls, name, method)
        else:
            members.prepare_wrapper(name, member)


def name_functions(namespace: dict[str, Any], prefix: str = "") -> None:
    """Give each public function the `__name__` that a mode hears in PyTorch, where one has several, as `clip` does."""
    for name, member in list(namespace.items()):
        wanted = prefix + heard.RENAMED.get(name, name)
        if getattr(member, "__code__", None) is _WRAPPER_CODE and member.__name__ != wanted:
            namespace[name] = function = public(member.__wrapped__)
            function.__name__, function.__qualname__, function.__module__ = wanted, name, namespace["__name__"]


def _respelled(kwargs: dict[str, Any], is_method: bool) -> dict[str, Any]:
    respelled = {_NUMPY_SPELLINGS.get(name, name): value for name, value in kwargs.items()}
    if is_method and "axis" in kwargs and "out" in kwargs:  # how np.sum(x) and its kin call x.sum()
        raise TypeError(
            "received an invalid combination of arguments from NumPy: got an unexpected keyword argument 'axis'\n"
            "Use the tensor's own method, as in x.mean(), or hand NumPy an array: np.mean(x.numpy())."
        )
    if is_method and "out" in kwargs:
        raise TypeError("a method got an unexpected keyword argument 'out'\nUse the function: torch.add(a, b, out=c).")
    if len(respelled) < len(kwargs):
        raise TypeError("got one argument under two names: axis means dim, and keepdims means keepdim")
    return respelled


Operation = Op | Callable[..., Any]
Operator = Callable[[Tensor, Any], Tensor]


def public_operator(operation: Operation, symbol: str, run: Callable[..., Tensor] = apply) -> Operator:
    """Make an operator of an Op or a function. It declines what is neither a tensor nor a number."""
    op = operation if isinstance(operation, Op) else None
    function: Any = getattr(operation, "__wrapped__", operation)

    def call(self: Tensor, other: Any) -> Any:
        try:
            return function(self, other) if op is None else run(op, self, other)
        except Exception as error:
            if not declines(symbol, other):
                # Reading a traceback? Your own line is above, and what went wrong is below.
                raise for_operator(error, call, other) from None
        return _left_to(other, call, self)

    call.__name__ = symbol
    call.takes = functools.partial(is_operand, symbol)  # type: ignore[attr-defined]
    return call


def _left_to(other: Any, operator: Operator, tensor: Tensor) -> Any:
    """Let an operand of another kind do the work: in its `__torch_function__`, or else in its own operator."""
    if not in_use and (overriders := overriders_among([other])):
        for wrapper in members.wrappers.values():
            if isinstance(wrapper, members.Operator) and wrapper.real is operator:
                with contextlib.suppress(TypeError):
                    return hand_over(wrapper.heard_as, overriders, tensor, other)
    return NotImplemented


def reflected_operator(function: Operation, symbol: str) -> Operator:
    """The same, for when the tensor is on the right. `function` takes the tensor first."""
    forward = public_operator(function, symbol)

    def call(self: Tensor, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            raise unsupported_operand(symbol, other, "'numpy.ndarray' and 'Tensor'")
        result = forward(self, other)
        return _left_to(other, call, self) if result is NotImplemented else result

    call.takes = functools.partial(is_operand, symbol)  # type: ignore[attr-defined]
    return call
