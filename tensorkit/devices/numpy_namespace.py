"""The CPU's `xp`: all of NumPy, and what operations need that NumPy lacks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..hints import Array


def erf(array: Array) -> Array:
    return np.asarray(np.frompyfunc(math.erf, 1, 1)(array), dtype=array.dtype)


def where(condition: Array, chosen: Any, other: Any) -> Array:
    """NumPy's takes a branch at each element, which is slow for relu's random mask. Bits times 0 are a zero too."""
    if type(chosen) is int and not chosen and isinstance(other, np.ndarray) and other.dtype.kind == "f":
        return (other.view(f"i{other.itemsize}") * np.logical_not(condition)).view(other.dtype)
    return np.where(condition, chosen, other)


def _rounded_once(function: np.ufunc) -> Callable[[Array], Array]:
    """NumPy's float32 versions can miss by a digit or two: its log10(100) is 1.9999999, which would show in print."""
    return lambda array: function(array, dtype="float64").astype(array.dtype, copy=False)


expm1, log, log2, log10, log1p = map(_rounded_once, (np.expm1, np.log, np.log2, np.log10, np.log1p))
sin, cos, tan, sinh, cosh = map(_rounded_once, (np.sin, np.cos, np.tan, np.sinh, np.cosh))
arcsin, arccos, arctan = map(_rounded_once, (np.arcsin, np.arccos, np.arctan))


def __getattr__(name: str) -> Any:
    globals()[name] = getattr(np, name)  # found directly from now on
    return globals()[name]
