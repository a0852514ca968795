"""Calling a function of arrays, as operations do."""

from __future__ import annotations

import contextvars
from typing import TYPE_CHECKING

import numpy as np

from ..hints import Array
from .backend import Backend

if TYPE_CHECKING:
    from ..declarations import Metadata

# NumPy warns of 1/0 and of overflow, and PyTorch does not. `quiet().run(f, *args)` calls f in a context where the
# warnings are off for good, which is much cheaper than turning them off for each operation.
_warnings_off = contextvars.Context()
_warnings_off.run(np.seterr, all="ignore")
quiet = _warnings_off.copy


def copy_as(backend: Backend, array: Array, metadata: Metadata) -> Array:
    assert array.shape == metadata.shape, f"The rule gave the shape {metadata.shape}, and forward gave {array.shape}."
    copy = backend.empty(metadata)
    quiet().run(copy.__setitem__, ..., array)
    return copy
