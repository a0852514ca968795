"""What a public module shows. Its public names are a promise, so `dir()` leaves out the files and helpers behind."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Collection, Mapping
from types import ModuleType
from typing import Any

from .errors.missing import in_module


def attribute_hooks(
    namespace: dict[str, Any], submodules: Collection[str] = (), lazy_names: Mapping[str, str] = {}
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's `__getattr__`, which explains a missing name, and its `__dir__`.

    The `submodules` are public too, and are imported on first use. So are the `lazy_names`, each from its submodule.
    """
    module_name = namespace["__name__"]

    def listing() -> list[str]:
        dunders = [name for name in namespace if name.startswith("__")]
        return list({*namespace["__all__"], *submodules, *lazy_names, *dunders})

    def find(name: str) -> Any:
        if name in submodules:
            return importlib.import_module(f"{module_name}.{name}")
        if name in lazy_names:
            return getattr(importlib.import_module(f"{module_name}.{lazy_names[name]}"), name)
        raise in_module(module_name, name, listing())

    return find, listing


def re_exported(namespace: dict[str, Any]) -> list[str]:
    """The names that a package has taken from the `__all__` of its files, so that none is listed twice."""
    names = [name for name, value in namespace.items() if not isinstance(value, ModuleType)]
    return sorted(name for name in names if not name.startswith("_") and name != "TYPE_CHECKING")
