"""Arithmetic that CuPy gets wrong, rebuilt from what it gets right. `GpuNamespace` offers these in place of its own."""

from __future__ import annotations

import math

import numpy as np

from ...hints import Array, Namespace

__all__ = ["floor_divide", "nan_to_num", "power_by_number", "remainder", "round"]


def _is_past_zero(leftover: Array, divisor: Array) -> Array:
    """`fmod` rounds its quotient toward zero. For a negative quotient, rounding down takes one more step."""
    return (leftover != 0) & ((leftover < 0) != (divisor < 0))


def remainder(cupy: Namespace, dividend: Array, divisor: Array) -> Array:
    """CuPy rounds a float quotient before it takes the floor, so its 1e9 % 7 is 64. `fmod` is exact."""
    if dividend.dtype.kind != "f":
        return dividend % divisor
    leftover = cupy.fmod(dividend, divisor)
    return cupy.where(_is_past_zero(leftover, divisor), leftover + divisor, leftover)


def floor_divide(cupy: Namespace, dividend: Array, divisor: Array) -> Array:
    if dividend.dtype.kind != "f":
        return dividend // divisor
    leftover, quotient = cupy.fmod(dividend, divisor), dividend / divisor
    nearly_whole = (dividend - leftover) / divisor - _is_past_zero(leftover, divisor)
    whole = cupy.floor(nearly_whole)
    whole = whole + (nearly_whole - whole > 0.5)
    # The plain quotient knows the sign of a zero, and what dividing by zero gives.
    return cupy.where(divisor == 0, quotient, cupy.where(whole == 0, quotient * 0, whole))


def power_by_number(cupy: Namespace, base: Array, exponent: float) -> Array:
    """PyTorch takes these two as roots, so that (-inf) ** 0.5 is nan."""
    if abs(exponent) == 0.5:
        return cupy.sqrt(base) if exponent > 0 else 1 / cupy.sqrt(base)
    return base**exponent


def round(cupy: Namespace, array: Array, decimals: int) -> Array:
    """CuPy scales in float64, and PyTorch in the array's own dtype, where 2.675 * 100 is a half."""
    scale = array.dtype.type(np.float64(10) ** abs(decimals))
    return cupy.rint(array * scale) / scale if decimals >= 0 else cupy.rint(array / scale) * scale


def nan_to_num(cupy: Namespace, array: Array, nan: float, posinf: float, neginf: float) -> Array:
    """CuPy's would turn a replacement of -0.0 into 0.0."""
    if array.dtype.kind != "f":
        return array.copy()
    number = array.dtype.type
    others = cupy.where(array == math.inf, number(posinf), cupy.where(array == -math.inf, number(neginf), array))
    return cupy.where(cupy.isnan(array), number(nan), others)
