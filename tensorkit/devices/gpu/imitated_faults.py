"""The mistakes of CuPy 14.0, made again with NumPy. `imitation.py` uses these, and `namespace.py` fixes them."""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_DTYPES_THAT_ADD_ATOMICALLY = {"int32", "uint32", "uint64", "float16", "float32", "float64"}
_on_linalg_failure = contextvars.ContextVar("linalg", default="ignore")


def floor_divide(dividend: Any, divisor: Any) -> Any:
    """The quotient is rounded before its floor is taken, so 1 // 0.1 is 10."""
    return np.floor(dividend / divisor) if np.result_type(dividend, divisor).kind == "f" else dividend // divisor


def remainder(dividend: Any, divisor: Any) -> Any:
    return dividend - floor_divide(dividend, divisor) * divisor


def power(base: Any, exponent: Any) -> Any:
    """NumPy and PyTorch take a power of 0.5 as a square root. CuPy does not, which shows at -inf and -0.0."""
    if np.result_type(base, exponent).kind != "f":
        return base**exponent
    loses_its_sign = ((base == -np.inf) | (base == 0)) & (abs(exponent) == 0.5)
    return np.where(loses_its_sign, abs(base) ** exponent, base**exponent)


def round_in_float64(array: Any, decimals: int) -> Any:
    return np.round(array.astype("float64"), decimals).astype(array.dtype)


def filling(value: Any) -> Any:
    """To fill with a number that equals 0, CuPy clears the memory, so -0.0 loses its sign."""
    return abs(value) if np.ndim(value) == 0 and value == 0 else value


def nan_to_num(array: Any, **replacements: float) -> Any:
    return np.nan_to_num(array, True, *(filling(replacements[name]) for name in ("nan", "posinf", "neginf")))


def check_adds_atomically(dtype: np.dtype[Any]) -> None:
    if dtype.name not in _DTYPES_THAT_ADD_ATOMICALLY:
        raise TypeError(f"cupy.add.at does not support {dtype}")


def bincount(array: Any, weights: Any = None, minlength: int = 0) -> Any:
    if not array.size:
        raise ValueError("cupy.bincount takes the maximum of its input, which is empty")
    return np.bincount(array, weights, minlength)


def unique(array: Any, *wanted: Any, axis: int | None = None, equal_nan: bool = True) -> Any:
    if axis is not None:
        raise NotImplementedError("CuPy compares rows by subtracting them, which is wrong for bools, int8 and inf.")
    return np.unique(array, *wanted, equal_nan=equal_nan)


def with_workspace(sort: Callable[..., Any], allocate: Callable[[Any], object]) -> Callable[..., Any]:
    """A sort asks for memory from inside C++, which no error but a MemoryError can pass. Its message is lost."""

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            allocate(np.empty_like(max((each for each in args if isinstance(each, np.ndarray)), key=np.size)))
        except MemoryError:
            raise MemoryError("std::bad_alloc") from None
        except Exception as error:
            raise SystemError("On a GPU, this sort would go on without the memory that it was refused.") from error
        return sort(*args, **kwargs)

    return call


@contextlib.contextmanager
def errstate(*, linalg: str) -> Iterator[None]:
    token = _on_linalg_failure.set(linalg)
    try:
        yield
    finally:
        _on_linalg_failure.reset(token)


def reports_linalg_failures() -> bool:
    return _on_linalg_failure.get() == "raise"


def failing_quietly(decompose: Callable[..., Any]) -> Callable[..., Any]:
    """Outside `errstate(linalg="raise")`, a failure gives numbers that mean nothing, and they need not be nan."""

    def call(matrix: Any, *others: Any) -> Any:
        try:
            return decompose(matrix, *others)
        except np.linalg.LinAlgError:
            if reports_linalg_failures():
                raise
        identity = np.broadcast_to(np.eye(*matrix.shape[-2:], dtype=matrix.dtype), matrix.shape)
        result = decompose(identity, *others)
        return tuple(map(np.zeros_like, result)) if isinstance(result, tuple) else np.zeros_like(result)

    return call
