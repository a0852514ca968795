"""Calling a function of arrays, as operations do."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..hints import Array
from . import memory_limit
from .backend import Backend

if TYPE_CHECKING:
    from ..declarations import Metadata

ALWAYS_FITS = 2**22  # bytes. Asking how much memory is left would cost more than making so small a tensor.
SMALL = ALWAYS_FITS // 8  # elements

# NumPy warns of 1/0 and of overflow, and PyTorch does not. `quiet().run(f, *args)` calls f in a context where the
# warnings are off for good, which is much cheaper than turning them off for each operation.
_warnings_off = contextvars.Context()
_warnings_off.run(np.seterr, all="ignore")
quiet = _warnings_off.copy


def fenced(backend: Backend, kernel: Callable[..., Any], nbytes: int) -> Callable[..., Any]:
    """For work in main memory that is large enough to pass a limit."""

    def call(*arrays: Any) -> Any:
        backend.check_room(nbytes)
        with memory_limit.fence():
            return kernel(*arrays)

    return call


def copy_as(backend: Backend, array: Array, metadata: Metadata) -> Array:
    assert array.shape == metadata.shape, f"The rule gave the shape {metadata.shape}, and forward gave {array.shape}."
    copy = backend.empty(metadata)
    quiet().run(copy.__setitem__, ..., array)
    return copy
