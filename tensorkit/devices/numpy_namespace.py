"""The CPU's `xp`: all of NumPy, and what operations need that NumPy lacks."""

import functools
import math
import operator
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from ..errors.dtype_errors import check_int64
from ..hints import Array, Shape
from ..observer import Cause
from .summation import total as total

# NumPy's functions of these names reach the methods only after several calls in Python.
argsort, take, trace = np.ndarray.argsort, np.ndarray.take, np.ndarray.trace
fill, floor_divide, remainder = np.ndarray.fill, operator.floordiv, operator.mod
_FLOAT64 = np.dtype(np.float64)


def _bare(member: Any) -> Any:
    """NumPy wraps many functions, to ask whether an argument is another library's array. Here none ever is."""
    return getattr(member, "__wrapped__", member) if callable(member) else member


_where, _count_nonzero = _bare(np.where), _bare(np.count_nonzero)


def read(array: Array, cause: Cause) -> Any:
    """An array's one element, as a Python number. On a GPU that is a transfer, which needs a cause."""
    return array.item()


def scalar(dtype: np.dtype[Any], number: Any) -> Array:
    """A number as a 0-d array. An integer that is too large wraps around, as in PyTorch's arithmetic."""
    if type(number) is not int or 0 <= number < 128:
        return np.array(number, dtype)
    check_int64(number)
    return np.array(number).astype(dtype)


@functools.lru_cache(maxsize=1024)
def constant(number: float, dtype: np.dtype[Any]) -> Array:
    """A number that an operation needs on every call. NumPy takes a 0-d array much faster than it takes Python's."""
    return np.array(number, dtype)


def mask_as_key(mask: Array, count: int | None = None) -> tuple[Array, ...]:
    """A key that picks the places that are True. It helps a GPU to be told how many there are."""
    return (mask,)


_ERF_LIMIT, _ERF_STEPS = 4, 4096  # In float32, erf is 1 from 4 on. Up to there, so many steps to each unit.
_BLOCK = 16_000  # elements whose float64 temporaries fit in the cache, and need no fresh pages of memory


@functools.cache
def _erf_tangents() -> tuple[Array, Array]:
    """The intercept and the slope of the tangent to erf, at each step from -4 to 4."""
    points = np.arange(-_ERF_LIMIT * _ERF_STEPS, _ERF_LIMIT * _ERF_STEPS + 1) / _ERF_STEPS
    slopes = 2 / math.sqrt(math.pi) * np.exp(-points * points)
    intercepts = erf(points) - slopes * points
    intercepts[points == 0] = -0.0  # Adding this keeps the sign of a zero.
    return intercepts, slopes


def erf(array: Array) -> Array:
    """NumPy has none, and Python's is slow. For float32, the nearest tangent is within one unit in the last place."""
    if array.dtype.char != "f":
        return np.asarray(np.frompyfunc(math.erf, 1, 1)(array), dtype=array.dtype)
    if array.size > _BLOCK:
        result = array.copy()
        for block in np.split(result.reshape(-1), range(_BLOCK, array.size, _BLOCK)):
            block[...] = erf(block)
        return result
    (intercepts, slopes), dtype = _erf_tangents(), array.dtype
    array = array.clip(constant(-_ERF_LIMIT, dtype), constant(_ERF_LIMIT, dtype))
    nearest = array * constant(_ERF_STEPS, dtype)
    nearest += constant(_ERF_LIMIT * _ERF_STEPS + 0.5, dtype)
    nearest = nearest.astype(np.intp)
    result = slopes.take(nearest, mode="clip")  # A nan has no nearest step, and any will do.
    result *= array
    result += intercepts.take(nearest, mode="clip")
    return result.astype(dtype)


def all_nonzero(array: Array) -> Array:
    """Counting is quicker than NumPy's `all`."""
    return np.array(_count_nonzero(array) == array.size)


def clamp(array: Array, low: Any, high: Any) -> Array:
    return array.clip(np.array(low, array.dtype), np.array(high, array.dtype))


def where(condition: Array, chosen: Any, other: Any) -> Array:
    """NumPy's takes a branch at each element, which is slow for a long, random mask. Arithmetic on bits takes none."""
    if type(chosen) is int and not chosen and type(other) is np.ndarray and other.dtype.kind == "f":
        return _zero_where(condition, other)
    if getattr(condition, "size", 1) < 1024:
        return _where(condition, chosen, other)
    result = np.empty(np.broadcast(condition, chosen, other).shape, np.result_type(chosen, other))
    bits = result.view(f"u{result.itemsize}")
    chosen = np.asarray(chosen, result.dtype).view(bits.dtype)
    other = np.asarray(other, result.dtype).view(bits.dtype)
    np.bitwise_xor(chosen, other, out=bits)
    bits *= condition.astype(bool, copy=False)
    bits ^= other
    return result


def _zero_where(condition: Array, array: Array) -> Array:
    """As in the derivative of relu. Multiplying the bits by 0 clears even a nan."""
    if array.size < 512 or getattr(condition, "shape", ()) != array.shape:
        return _where(condition, constant(0, array.dtype), array)
    result, unsigned = np.empty(array.shape, array.dtype), f"u{array.itemsize}"
    np.multiply(array.view(unsigned), np.logical_not(condition), out=result.view(unsigned))
    return result


def nan_to_num(array: Array, nan: float, posinf: float, neginf: float) -> Array:
    """NumPy's looks for each of the three in turn, even if there are none."""
    if _count_nonzero(np.isfinite(array)) == array.size:
        return array.copy("K")
    return np.nan_to_num(array, nan=nan, posinf=posinf, neginf=neginf)


def max_and_sum_along(shape: Shape, axis: int | None) -> tuple[Callable[[Array], Array], ...]:
    """Two functions for arrays of this shape, which keep the axis. Unlike `total`, the sum takes any quick order."""
    size = math.prod(shape)
    if size >= 1024 and axis == len(shape) - 1 and shape[-1] <= min(128, size // 256):
        return _max_of_short_rows, lambda array: np.einsum("...i->...", array)[..., None]
    return (
        lambda array: np.maximum.reduce(array, axis, keepdims=True),
        lambda array: np.add.reduce(array, axis, keepdims=True),
    )


def _max_of_short_rows(array: Array) -> Array:
    """NumPy's `max` and `sum` start afresh on each row, which takes longer than a short row does."""
    places = array.argmax(-1, keepdims=True)
    places += np.arange(0, array.size, array.shape[-1]).reshape(places.shape)
    return array.take(places)


def power(base: Array, exponent: Array) -> Array:
    """In float32, NumPy's often misses the last digit."""
    if base.dtype.char == "f":
        return np.power(base, np.float32(exponent), dtype=_FLOAT64).astype(base.dtype)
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


def _rounded_once(function: np.ufunc, up_to: float = math.inf) -> Callable[[Array], Array]:
    """NumPy's float32 versions can miss by a digit or two: its log10(100) is 1.9999999, which would show in print."""

    def call(array: Array) -> Array:
        if array.dtype is _FLOAT64 or array.size > up_to:
            return function(array)
        return function(array.astype(_FLOAT64)).astype(array.dtype)

    return call


# These four are several times faster in float32. On a long array, which nobody prints whole, that matters more.
precise_exp, log, sin, cos = (_rounded_once(each, up_to=8192) for each in (np.exp, np.log, np.sin, np.cos))
expm1, log2, log10, log1p = map(_rounded_once, (np.expm1, np.log2, np.log10, np.log1p))
tan, sinh, cosh = map(_rounded_once, (np.tan, np.sinh, np.cosh))
arcsin, arccos, arctan = map(_rounded_once, (np.arcsin, np.arccos, np.arctan))


def namespace() -> ModuleType:
    """NumPy's names and this file's, in one module. Nothing is quicker to look a name up in."""
    xp = ModuleType("xp")
    members = {name: _bare(member) for name, member in vars(np).items()} | globals()
    vars(xp).update({name: member for name, member in members.items() if not name.startswith("_")})
    return xp
