"""The wrappers that `compile` returns. They compile nothing, but look like PyTorch's from outside."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ..nn.modules.base import compiling
from ..nn.modules.module import Module


class OptimizedModule(Module):
    """It holds the module as `_orig_mod`, so each key of its `state_dict` starts with that. Attributes pass through."""

    def __init__(self, mod: Module) -> None:
        super().__init__()
        self._modules["_orig_mod"] = mod

    @property
    def training(self) -> bool:
        return bool(self._orig_mod.training)

    @training.setter
    def training(self, mode: bool) -> None:
        self._orig_mod.training = mode

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self._orig_mod(*args, **kwargs)

    def _owns(self, name: str) -> bool:
        return name == "_orig_mod" or name in vars(self) or name in vars(Module) or "_modules" not in vars(self)

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if self._owns(name) else getattr(self._orig_mod, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._owns(name):
            super().__setattr__(name, value)
        else:
            setattr(self._orig_mod, name, value)

    def __delattr__(self, name: str) -> None:
        if self._owns(name):
            super().__delattr__(name)
        else:
            delattr(self._orig_mod, name)

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *dir(self._orig_mod)})

    def __len__(self) -> int:
        return len(self._orig_mod)

    def __bool__(self) -> bool:
        return True


def _wrapped(model: Any) -> Any:
    if isinstance(model, Module):
        return OptimizedModule(model)
    if not callable(model):
        raise AssertionError(f"A callable function is expected, or a module, not {type(model).__name__}")
    if inspect.isclass(model):
        return model

    @functools.wraps(model)
    def call(*args: Any, **kwargs: Any) -> Any:
        return model(*args, **kwargs)

    return call


def compile(
    model: Callable[..., Any] | None = None,
    *,
    fullgraph: bool = False,
    dynamic: bool | None = None,
    backend: str | Callable[..., Any] | None = None,
    mode: str | None = None,
    options: dict[str, Any] | None = None,
    name: str | None = None,
    disable: bool = False,
    recompile_limit: int | None = None,
    isolate_recompiles: bool = False,
    shapes_spec: Any = None,
) -> Any:
    """Wrap a module or a function as PyTorch does. Nothing is compiled, so the options make no difference.

    >>> list(compile(nn.Linear(2, 1), backend="eager").state_dict())
    ['_orig_mod.weight', '_orig_mod.bias']
    """
    if callable(backend):
        raise NotImplementedError("compile() cannot call your own backend: tensorkit captures no graph to give it.")

    def decorate(model: Callable[..., Any]) -> Any:
        compiling.check_options(mode, options)
        if disable or isinstance(model, OptimizedModule):
            return model
        wrapper = _wrapped(model)
        compiling.say_nothing_is_compiled()
        return wrapper

    return decorate if model is None else decorate(model)


def disable(fn: Callable[..., Any] | None = None, recursive: bool = True, *, reason: str | None = None) -> Any:
    """Keep a function or a module from being compiled, which here it never is.

    >>> compiler.disable(len)([1, 2])
    2
    """
    return _wrapped if fn is None else _wrapped(fn)


def is_compiling() -> bool:
    """Whether the compiler is reading this code, rather than Python running it. Here it never is.

    >>> compiler.is_compiling()
    False
    """
    return False


def reset() -> None:
    """Forget all compiled code. Here there is none.

    >>> compiler.reset()
    """
