"""Subclasses of Tensor. What is computed from an instance of one is an instance too, unless the class opts out."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from ..core.tensor import Tensor
from . import heard
from .dispatch import (
    Function,
    disabled_torch_function,
    in_use,
    overrides,
    refuse_pytorchs_function,
    subclasses_disabled,
)
from .members import Property, begin_use

Subclass = TypeVar("Subclass", bound=Tensor)


def become(tensor: Tensor, cls: type[Subclass]) -> Subclass:
    """Change the class of a tensor that nobody else has seen yet."""
    if not (isinstance(cls, type) and issubclass(cls, Tensor)):
        raise TypeError(f"cls must be a type that inherits from Tensor, not {cls!r}")
    tensor.__class__ = cls
    return _watched(tensor)  # type: ignore[no-any-return]


def _watched(instance: Any) -> Any:
    """Calls look for subclasses among their arguments only while an instance of one is alive."""
    if isinstance(instance, Tensor) and overrides(type(instance)):
        key, forget = id(instance), in_use.pop
        begin_use(key, weakref.ref(instance, lambda _: forget(key, None)))
    return instance


def _converted(result: Any, cls: type[Tensor]) -> Any:
    if isinstance(result, Tensor):
        return result if isinstance(result, cls) else SubclassMethods.as_subclass(result, cls)
    if isinstance(result, list | tuple) and any(isinstance(each, Tensor | list | tuple) for each in result):
        return getattr(type(result), "_make", type(result))([_converted(each, cls) for each in result])
    return result


def _keeps_its_class(func: Function) -> bool:
    """`x.grad` is the stored tensor itself, and `tensor(x)` takes nothing from `x` but its values."""
    owner = getattr(func, "__self__", None)
    return owner.__name__ == "grad" if isinstance(owner, Property) else heard.full_name(func) == "torch.tensor"


class SubclassMethods:
    """tensorkit/methods.py copies these into `Tensor`."""

    def __init_subclass__(cls: Any) -> None:
        if heard.is_internal(cls.__module__):  # Parameter and its kin
            cls.__torch_function__ = staticmethod(disabled_torch_function)
        elif overrides(cls):
            own: Callable[..., Any] | None = cls.__new__ if "__new__" in vars(cls) else None

            @functools.wraps(cls.__new__)
            def construct(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
                return _watched((own or super(cls, kind).__new__)(kind, *args, **kwargs))

            cls.__new__ = staticmethod(construct)

    @classmethod
    def __torch_function__(cls: Any, func: Function, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        """Run the call as for plain tensors, and give its results this class. Override it to do anything else."""
        refuse_pytorchs_function(func)
        if not all(issubclass(cls, each) for each in types):
            return NotImplemented  # Of two unrelated classes, neither has the better claim.
        with subclasses_disabled():
            result = func(*args, **(kwargs or {}))
            return result if _keeps_its_class(func) else _converted(result, cls)

    def as_subclass(self: Any, cls: type[Subclass]) -> Subclass:
        """A view whose class is `cls`. Gradients flow through it.

        >>> class Image(Tensor): ...
        >>> type(ones(2).as_subclass(Image) * 2).__name__
        'Image'
        """
        return become(Tensor.__getitem__(self, ...), cls)

    @staticmethod
    def _make_subclass(cls: type[Subclass], data: Tensor, require_grad: bool = False) -> Subclass:
        """A leaf of class `cls` that shares the memory of `data`."""
        if not isinstance(data, Tensor):
            raise TypeError(f"_make_subclass(): argument 'data' must be Tensor, not {type(data).__name__}")
        return become(Tensor.detach(data).requires_grad_(require_grad), cls)
