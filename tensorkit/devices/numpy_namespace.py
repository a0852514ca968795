"""The CPU's `xp`: all of NumPy, and what operations need that NumPy lacks."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors.dtype_errors import check_int64
from ..hints import Array
from ..observer import Cause
from .summation import total as total

fill, floor_divide, remainder = np.ndarray.fill, operator.floordiv, operator.mod


def read(array: Array, cause: Cause) -> Any:
    """An array's one element, as a Python number. On a GPU that is a transfer, which needs a cause."""
    return array.item()


def scalar(dtype: np.dtype[Any], number: Any) -> Array:
    """A number as a 0-d array. An integer that is too large wraps round, as in PyTorch's arithmetic."""
    if type(number) is not int or 0 <= number < 128:
        return np.array(number, dtype)
    check_int64(number)
    return np.array(number).astype(dtype)


def mask_as_key(mask: Array, count: int | None = None) -> tuple[Array, ...]:
    """A key that picks the places that are True. It helps a GPU to be told how many there are."""
    return (mask,)


def erf(array: Array) -> Array:
    return np.asarray(np.frompyfunc(math.erf, 1, 1)(array), dtype=array.dtype)


def where(condition: Array, chosen: Any, other: Any) -> Array:
    """NumPy's takes a branch at each element, which is slow for relu's random mask. Bits times 0 are a zero too."""
    if type(chosen) is int and not chosen and isinstance(other, np.ndarray) and other.dtype.kind == "f":
        return (other.view(f"i{other.itemsize}") * np.logical_not(condition)).view(other.dtype)
    return np.where(condition, chosen, other)


def power(base: Array, exponent: Array) -> Array:
    """In float32, NumPy's often misses the last digit."""
    if base.dtype == "float32":
        return np.power(base, np.float32(exponent), dtype="float64").astype("float32")
    return base**exponent


def power_by_number(base: Array, exponent: float) -> Array:
    """PyTorch has quicker ways for the common exponents, which show in the last digit."""
    match float(exponent):
        case 2:
            return base * base
        case 3:
            return base * base * base
        case -2:
            return 1 / (base * base)
        case -0.5:
            return 1 / np.sqrt(base)
        case -1 | 0 | 0.5 | 1:
            return base**exponent
    return power(base, exponent)


def _rounded_once(function: np.ufunc) -> Callable[[Array], Array]:
    """NumPy's float32 versions can miss by a digit or two: its log10(100) is 1.9999999, which would show in print."""
    return lambda array: function(array, dtype="float64").astype(array.dtype, copy=False)


expm1, log, log2, log10, log1p = map(_rounded_once, (np.expm1, np.log, np.log2, np.log10, np.log1p))
sin, cos, tan, sinh, cosh = map(_rounded_once, (np.sin, np.cos, np.tan, np.sinh, np.cosh))
arcsin, arccos, arctan = map(_rounded_once, (np.arcsin, np.arccos, np.arctan))


def __getattr__(name: str) -> Any:
    globals()[name] = getattr(np, name)  # found directly from now on
    return globals()[name]
