"""A worker's own copy of a data set.

PyTorch forks a process, which can change anything without the main one seeing it. That costs no memory until it does.
Here a copy costs memory and time at once. So the small things that a data set keeps count with are copied, and its
bulk is shared. So is whatever has a state outside Python, such as an open file.
"""

from __future__ import annotations

import copy
import random
import sys
from collections import deque
from types import MethodType, SimpleNamespace
from typing import Any

import numpy as np

from ...core.tensor import Tensor
from ...random import Generator, default_generator, gpu_generator
from .dataset import Dataset

MAX_BYTES = 2**20  # Tensors and arrays are copied until they come to this much.
MAX_ITEMS = 1000  # A longer list or dict is copied, but what is in it is shared.
MAX_DEPTH = 12

_IMMUTABLE = {int, float, bool, str, bytes, type(None)}


class Fork:
    """Call it on an object to get the copy. What was one object before is one object after."""

    def __init__(self, room: float = MAX_BYTES) -> None:
        self.room = room
        self.shared_tensors: list[Tensor] = []
        # A worker has its turn at the global streams, so a data set that holds one must keep the real thing.
        streams = default_generator, gpu_generator, vars(random)["_inst"], vars(np.random.mtrand)["_rand"]
        self._copies: dict[int, Any] = {id(each): each for each in streams}

    def __call__(self, value: Any, depth: int = 0) -> Any:
        if type(value) in _IMMUTABLE or depth > MAX_DEPTH:
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = self._copy(value, depth + 1)
        return self._copies[id(value)]

    def _copy(self, value: Any, depth: int) -> Any:
        if isinstance(value, Tensor | np.ndarray):
            return self._copy_if_small(value)
        if isinstance(value, Generator | np.random.Generator | np.random.RandomState) or type(value) is random.Random:
            return copy.deepcopy(value)
        if isinstance(value, MethodType):
            return MethodType(value.__func__, self(value.__self__, depth))
        if type(value) is tuple and len(value) <= MAX_ITEMS:
            return tuple(self(each, depth) for each in value)
        if isinstance(value, tuple) and hasattr(value, "_make"):
            return value._make(self(each, depth) for each in value)
        if _is_plain_object(value):
            twin = self._copies[id(value)] = _blank_like(value)
            vars(twin).update({name: self(each, depth) for name, each in vars(value).items()})
            return twin
        if isinstance(value, list | deque | dict | set):
            return self._copy_container(value, depth)
        return value

    def _copy_container(self, container: Any, depth: int) -> Any:
        twin = self._copies[id(container)] = copy.copy(container)
        if len(container) <= MAX_ITEMS and not isinstance(container, set):
            for key, each in container.items() if isinstance(container, dict) else enumerate(container):
                if type(each) not in _IMMUTABLE:
                    twin[key] = self(each, depth)
        return twin

    def _copy_if_small(self, data: Any) -> Any:
        is_ordinary = type(data) is np.ndarray or (type(data) is Tensor and not data.requires_grad)
        if is_ordinary and data.nbytes <= self.room:
            self.room -= data.nbytes
            return data.clone() if isinstance(data, Tensor) else data.copy(order="K")
        if is_ordinary and isinstance(data, Tensor) and not data.is_inference():
            self.shared_tensors.append(data)
        return data


def _is_plain_object(value: Any) -> bool:
    """Whether it is no more than its attributes. A class that says how to copy or close it is not."""
    kind: Any = type(value)
    if kind is SimpleNamespace:
        return True
    if kind.__new__ is not object.__new__ or not hasattr(value, "__dict__") or getattr(kind, "__slots__", None):
        return False
    if isinstance(value, Dataset):
        return True
    is_special = hasattr(kind, "__del__") or hasattr(kind, "__deepcopy__") or kind.__reduce__ is not object.__reduce__
    return not is_special and kind.__module__.partition(".")[0] not in sys.stdlib_module_names


def _blank_like(value: Any) -> Any:
    kind: Any = type(value)
    if hasattr(kind, "__del__"):  # Dropping the copy must not close the files that it shares.
        kind = type(kind)(kind.__name__, (kind,), {"__del__": lambda self: None})
    return kind.__new__(kind)
