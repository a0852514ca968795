"""Refusing a tensor that would pass the memory limit, while the kernel is still alive to say so.

Asking how much is left takes longer than a small operation. So a large tensor asks for itself, and small ones add up
their bytes and ask once for every few MiB. Where there is no limit, the smallest are not even counted.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import mmap
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..hints import Array
from . import memory_limit
from .backend import Backend, size_in_words

if TYPE_CHECKING:
    from ..declarations import Metadata

LARGE = 2**22  # bytes
_MANY = LARGE // 8  # elements, from which on an operation's working arrays may be large
_TINY = 2**16  # bytes, below which counting would show in an operation's time
_OBJECTS = 2**10  # bytes, roughly, of Python's objects for a tensor and its node in the graph
_ASK_AFTER = 2**23  # bytes
_SLACK = 2**21  # bytes by which the process may grow unnoticed

_counted = 0  # bytes since the last question. Many have been freed again.
_size_when_asked = 0


def guarded(
    backend: Backend, kernel: Callable[[Any], Any], inputs: Sequence[Metadata], nbytes: int
) -> Callable[[Any], Any]:
    if not nbytes and inputs:  # A write in place may be the first to use its target's pages.
        nbytes = min(inputs[0].nbytes, LARGE)
    if nbytes > LARGE or sum(each.numel for each in inputs) > _MANY:
        return _fenced(backend, kernel, nbytes)
    return _counting(kernel, nbytes + _OBJECTS) if nbytes > _TINY or memory_limit.exists() else kernel


def _fenced(backend: Backend, kernel: Callable[[Any], Any], nbytes: int) -> Callable[[Any], Any]:
    def call(inputs: Any) -> Any:
        backend.check_room(nbytes)
        if not memory_limit.exists():
            return kernel(inputs)
        with memory_limit.fence():
            return claim(kernel(inputs))

    return call


def _counting(kernel: Callable[[Any], Any], nbytes: int) -> Callable[[Any], Any]:
    def call(inputs: Any) -> Any:
        global _counted  # This is `count`, written out because every small operation passes here.
        _counted += nbytes
        if _counted > _ASK_AFTER:
            _check_growth(nbytes - _OBJECTS)
        return kernel(inputs)

    return call


def count(nbytes: int) -> None:
    """Note a small allocation, and refuse it if many like it have filled the memory."""
    global _counted
    _counted += nbytes + _OBJECTS
    if _counted > _ASK_AFTER:
        _check_growth(nbytes)


def _check_growth(nbytes: int) -> None:
    """A loop that frees what it makes does not grow, and is never refused. After a refusal, every call asks."""
    global _counted, _size_when_asked
    if memory_limit.exists():
        size = memory_limit.process_size()
        has_grown = size > _size_when_asked + _SLACK
        # Small tensors may use some of the headroom, so that a large one that only just fitted can be looked at.
        if has_grown and (allowed := shortage(memory_limit.HEADROOM - _ASK_AFTER)):
            raise RuntimeError(
                f"can't allocate memory: you tried to allocate {nbytes} bytes\n"
                f"That is little, but memory here is limited to {size_in_words(allowed.limit)}, and it is full.\n"
                "Does a loop keep every tensor in a list? Or its whole graph, as `total += loss` does without item()?\n"
                "`del` what you no longer need, or shut down the kernels of other notebooks."
            )
        if has_grown or size < _size_when_asked:
            _size_when_asked = size
    _counted = 0


def shortage(needed: int) -> memory_limit.Allowance | None:
    """The limit that leaves less than `needed` bytes even after a clean-up, if there is one."""
    allowed = memory_limit.tightest()
    if allowed and allowed.remaining < needed <= allowed.limit:
        _release_unused()
        allowed = memory_limit.tightest()
    return allowed if allowed and allowed.remaining < needed else None


def _release_unused() -> None:
    """The C library keeps what small arrays have freed, and that counts as used until it is handed back."""
    gc.collect()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # Only glibc has this function.
            ctypes.CDLL(None).malloc_trim(0)


def claim(array: Array) -> Array:
    """Write to each page of a new array. Until then Linux does not count it, so its room could be promised twice."""
    if type(array) is np.ndarray and array.base is None and array.nbytes > LARGE:
        pages = array.ravel("K").view(np.uint8)[:: mmap.PAGESIZE]
        pages |= 0
    return array
