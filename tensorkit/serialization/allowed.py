"""What a file may name. A pickle can ask for any function to be called, so everything else is refused.

`weights_only=False` adds whole modules, simple objects and NumPy's values. PyTorch then runs whatever the file says.
"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import pathlib
import sys
import types
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .. import devices, shapes
from ..core.tensor import Tensor
from ..nn.modules.module import Module
from ..nn.parameter import UninitializedBuffer, UninitializedParameter
from . import rebuilding

# What a file may call.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "torch._utils._rebuild_tensor_v2": rebuilding.tensor,
    "torch._utils._rebuild_meta_tensor_no_storage": rebuilding.meta_tensor,
    "torch._utils._rebuild_parameter": rebuilding.parameter,
    "torch._utils._rebuild_parameter_with_state": rebuilding.parameter,
    "torch._tensor._rebuild_from_type_v2": rebuilding.of_class,
    "torch.Size": shapes.Size,
    "torch.device": devices.device,
    "collections.OrderedDict": OrderedDict,
    "collections.Counter": Counter,
    "_codecs.encode": lambda text, encoding: str.encode(text, "latin1"),
    "builtins.set": set,
    "builtins.complex": complex,
    "builtins.bytes": lambda: b"",
    "builtins.bytearray": lambda data=b"": bytearray(memoryview(data)),
}

# What it may also call with `weights_only=False`. NumPy itself says which functions rebuild its values.
MORE_FUNCTIONS: dict[str, Any] = {
    **{f"numpy.{core}.multiarray._reconstruct": np.empty(0).__reduce__()[0] for core in ("core", "_core")},
    **{f"numpy.{core}.multiarray.scalar": np.float32().__reduce__()[0] for core in ("core", "_core")},
    **{
        f"{each.__module__}.{each.__name__}": each
        for each in (
            np.ndarray, np.dtype, dict, list, int, float, frozenset, range, slice, defaultdict, deque,
            pathlib.PosixPath, pathlib.WindowsPath, types.SimpleNamespace,
            UninitializedParameter, UninitializedBuffer,
        )
    },
}  # fmt: skip

_PLACES_OF_MODELS = (
    "__main__", "tensorkit.autograd.handles", "tensorkit.autograd.hooks", "tensorkit.nn.", "tensorkit.ops.",
    "tensorkit.optim.", "tensorkit.utils.data.",
)  # fmt: skip

_safe_globals: list[Any] = []


def part_of_a_model(module: str, name: str) -> Any:
    """A class to make an instance of, or a function to keep as an attribute. It has to be imported already."""
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    if isinstance(found, type) and (
        issubclass(found, Module | Tensor) or dataclasses.is_dataclass(found) or found is argparse.Namespace
    ):
        return found if not module.startswith("torch.") else None  # PyTorch's layers have other attributes than ours.
    is_definition = isinstance(found, type | types.FunctionType)
    return found if is_definition and found.__module__.startswith(_PLACES_OF_MODELS) else None


def vouched_for(full_name: str) -> Any:
    for each in _safe_globals:
        value, name = each if isinstance(each, tuple) else (each, f"{each.__module__}.{each.__qualname__}")
        if name == full_name:
            return value
    return None


def add_safe_globals(safe_globals: Iterable[Any]) -> None:
    """Let files call these classes and functions. Each may be a pair, with the dotted name that the file has for it.

    >>> serialization.add_safe_globals([np.poly1d])
    >>> serialization.clear_safe_globals()
    """
    _safe_globals.extend(each for each in safe_globals if each not in _safe_globals)


def get_safe_globals() -> list[Any]:
    """What `add_safe_globals` has been given.

    >>> np.poly1d in serialization.get_safe_globals()
    False
    """
    return list(_safe_globals)


def clear_safe_globals() -> None:
    """Undo every `add_safe_globals`.

    >>> serialization.clear_safe_globals()
    >>> serialization.get_safe_globals()
    []
    """
    _safe_globals.clear()


@contextlib.contextmanager
def safe_globals(safe_globals: Iterable[Any]) -> Iterator[None]:
    """`add_safe_globals`, for the length of a `with` block.

    >>> with serialization.safe_globals([np.poly1d]):
    ...     np.poly1d in serialization.get_safe_globals()
    True
    """
    added = [each for each in safe_globals if each not in _safe_globals]
    add_safe_globals(added)
    try:
        yield
    finally:
        _safe_globals[:] = [each for each in _safe_globals if each not in added]
