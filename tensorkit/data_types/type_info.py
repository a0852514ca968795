"""The numbers that each dtype can hold."""

from __future__ import annotations

import functools
import math

import numpy as np

from ..core import dtypes
from ..core.dtypes import Kind, bfloat16, bool_, dtype, float16, float32, float64, uint8
from ..errors.dtype_errors import check_int64
from ..hints import Number
from .parsing import parse_dtype

# The bits of the fraction, the decimal digits that they amount to, and the highest exponent.
_FLOAT_FORMATS = {float16: (10, 3, 15), bfloat16: (7, 2, 127), float32: (23, 6, 127), float64: (52, 15, 1023)}

# PyTorch's error about overflow, which people search for, mostly has C++'s names. The others are like `int8_t`.
_IN_CPP = {float16: "c10::Half", bfloat16: "c10::BFloat16", float32: "float", dtypes.int32: "int"}


class finfo:
    """The limits of a floating-point dtype.

    >>> finfo(float16).max
    65504.0
    """

    def __init__(self, type: dtype | None = None) -> None:
        type = parse_dtype(type, dtypes.default)
        if not type.is_floating_point:
            raise TypeError(f"finfo() requires a floating point input type. Use iinfo for {type}.")
        fraction_bits, digits, top_exponent = _FLOAT_FORMATS[type]
        self.bits = 8 * type.itemsize
        self.eps = 2.0**-fraction_bits
        self.max = (2 - self.eps) * 2.0**top_exponent
        self.min = -self.max
        self.tiny = self.smallest_normal = 2.0 ** (1 - top_exponent)
        self.resolution = 10.0**-digits
        self.dtype = type._name

    def __repr__(self) -> str:
        fields = ("resolution", "min", "max", "eps", "smallest_normal", "tiny")
        return f"finfo({', '.join(f'{name}={getattr(self, name):g}' for name in fields)}, dtype={self.dtype})"


class iinfo:
    """The limits of an integer dtype.

    >>> iinfo(int8).min, iinfo(int8).max
    (-128, 127)
    """

    def __init__(self, type: dtype) -> None:
        type = parse_dtype(type)
        if type._kind is not Kind.INTEGER:
            raise TypeError(f"iinfo() requires an integer input type, not {type}. Use finfo for floats.")
        self.bits = 8 * type.itemsize
        self.min: int = -(2 ** (self.bits - 1)) if type.is_signed else 0
        self.max: int = self.min + 2**self.bits - 1
        self.dtype = type._name

    def __repr__(self) -> str:
        return f"iinfo(min={self.min:g}, max={self.max:g}, dtype={self.dtype})"


@functools.cache
def limits(target: dtype) -> tuple[Number, Number]:
    """The lowest value and the highest, infinities included."""
    if target._kind is Kind.INTEGER:
        return iinfo(target).min, iinfo(target).max
    return (-math.inf, math.inf) if target.is_floating_point else (False, True)


@functools.cache
def largest(target: dtype) -> float:
    """The highest value that is finite."""
    return finfo(target).max if target.is_floating_point else limits(target)[1]


def wrapped(number: Number, target: dtype) -> int:
    """Go round an integer dtype's clock: 300 is 44 in uint8."""
    lowest, highest = limits(target)
    return int((int(number) - lowest) % (highest - lowest + 1) + lowest)


def fitted(number: Number, target: dtype, type_name: str = "") -> Number:
    """The value that `number` has once stored in `target`. Arithmetic wraps around, but storing refuses to."""
    if target.is_floating_point and -65504.0 < number < 65504.0:  # Even float16 holds these.
        return float(number)
    check_int64(number)
    if target.is_floating_point:
        if not largest(target) < abs(number := float(number)) < math.inf:
            return number
        lowest, highest = -largest(target), largest(target)
    elif target is bool_:
        return bool(number)
    else:
        lowest, highest = limits(target)
        if (-255 if target is uint8 and isinstance(number, int | np.integer) else lowest) <= number <= highest:
            return wrapped(number, target)
    type_name = type_name or _IN_CPP.get(target, f"{target._name}_t")
    raise RuntimeError(
        f"value cannot be converted to type {type_name} without overflow\n"
        f"{target._name} holds {lowest} to {highest}, and {number} is not among those. Use a wider dtype."
    )


def assigned(number: Number, target: dtype) -> Number:
    """Like `fitted`, where PyTorch lets a 16-bit float overflow to infinity: in `x[i] = number`, for one."""
    return fitted(number, float64 if target._is_half else target)


def filled(number: Number, target: dtype, count: int) -> Number:
    """For a fill of `count` elements. Filling just one is an assignment."""
    return assigned(number, target) if count == 1 else fitted(number, target)
