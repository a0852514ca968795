"""Calling a function of arrays, as operations do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..state import state
from . import memory_limit
from .backend import Backend
from .cpu import CPU, SMALL


def carefully(backend: Backend, size: int, function: Callable[..., Any], *args: Any, unwritten: int = 0) -> Any:
    """Call `function` without NumPy's warnings and, if it works on many elements, without passing a memory limit."""
    if size <= SMALL or not (backend is CPU or backend.is_simulated):
        return state.quietly(function, *args)
    with memory_limit.fence(unwritten):
        return state.quietly(function, *args)
