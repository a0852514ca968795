"""Checks that several families of operations share. Those that take metadata too can be used in a rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core import dtypes
from ..core.dtypes import dtype
from ..core.metadata import Metadata
from ..core.pointwise import common_dtype
from ..core.tensor import Tensor
from ..devices import CPU, META
from ..devices.transfers import value_of
from ..errors.dtype_errors import cannot_store, cast_to
from ..hints import Array, Namespace, Number


def tensor(value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        raise TypeError(f"expected a Tensor, not {type(value).__name__}")
    return value


def tensors(arguments: Sequence[Any]) -> list[Tensor]:
    """Read `f(a, b)` and `f([a, b])` alike."""
    is_packed = len(arguments) == 1 and isinstance(arguments[0], Sequence)
    return [tensor(each) for each in (arguments[0] if is_packed else arguments)]


def number(value: Any) -> Number:
    """Read an argument that has to be one number. A 0-d tensor will do, if no gradient would be lost."""
    if type(value) is float or type(value) is int:
        return value
    if isinstance(value, np.generic):
        value = value.item()
    elif isinstance(value, Tensor) and not value.ndim and not value.requires_grad:
        value = value_of(value, "number")
    if not isinstance(value, int | float):
        raise TypeError(f"expected a Number, not {type(value).__name__}")
    return value


def floating(input: Tensor | Metadata, phrase: str) -> None:
    if not input.dtype.is_floating_point:
        raise RuntimeError(f"{phrase}\nThe tensor is {input.dtype._name}. Convert it first, with .float().")


def same_dtype(phrase: str, **operands: Tensor | Metadata) -> None:
    """For operations that do not promote."""
    found = {each.dtype for each in operands.values()}
    if len(found) > 1:
        # Where float64 meets float32, it is usually data from NumPy meeting a model, and the data should give way.
        metadata = [each._metadata if isinstance(each, Tensor) else each for each in operands.values()]
        wanted = dtypes.float32 if dtypes.float32 in found else common_dtype(metadata)
        described = " and ".join(f"{name} is {each.dtype._name}" for name, each in operands.items())
        odd = next(name for name, each in operands.items() if each.dtype is not wanted)
        raise RuntimeError(f"{phrase}\nThis operation does not mix dtypes: {described}. Use {odd}{cast_to(wanted)}.")


def can_store(result: dtype, target: dtype) -> None:
    if result._kind > target._kind:
        raise cannot_store(result, target)


def ever(fault: Tensor) -> bool:
    """Whether a mask of faults has any. A meta tensor has no values, so it passes every check of them."""
    return fault._metadata.backend is not META and bool(fault.any())


def _extremes(xp: Namespace, index: Array) -> tuple[int, int]:
    if xp is CPU.xp and index.size < 1024:  # NumPy's max and min take far longer to get started.
        return index.item(index.argmax()), index.item(index.argmin())
    return xp.read(index.max(), "check"), xp.read(index.min(), "check")


def extremes(index: Tensor) -> tuple[int, int]:
    """The largest and the smallest element, to check them."""
    return _extremes(index._metadata.backend.xp, index._array)


def bounds(xp: Namespace, index: Array, size: int, dim: int, error: type[Exception], allow_negative: bool) -> None:
    """Check an array of indices, because not every device's arrays check for themselves."""
    if index.size and xp is not META.xp:
        largest, smallest = _extremes(xp, index)
        lowest = -size if allow_negative else 0
        if largest >= size or smallest < lowest:
            raise out_of_bounds(smallest if lowest <= largest < size else largest, size, dim, error)


def row_bounds(xp: Namespace, index: Array, size: int, dim: int) -> None:
    try:
        bounds(xp, index, size, dim, IndexError, False)
    except IndexError as error:
        raise IndexError(f"index out of range in self: {error}") from None


def indices_within(index: Tensor, size: int, dim: int, error: type[Exception], allow_negative: bool) -> None:
    bounds(index._metadata.backend.xp, index._array, size, dim, error, allow_negative)


def rows_within(index: Tensor, size: int, dim: int) -> None:
    row_bounds(index._metadata.backend.xp, index._array, size, dim)


def out_of_bounds(index: int, size: int, dim: int, error: type[Exception] = IndexError) -> Exception:
    valid = f"Its indices run from 0 to {size - 1}." if size else "That dimension is empty."
    return error(f"index {index} is out of bounds for dimension {dim} with size {size}\n{valid}")


def index_dtype(name: str, index: Tensor | Metadata) -> None:
    if index.dtype not in (dtypes.int64, dtypes.int32) and 0 not in index.shape:
        raise RuntimeError(
            f"{name}(): Expected dtype int32/int64 for index\n"
            f"The index is {index.dtype._name}. Convert it with .long()."
        )


def dropout_probability(p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
    return p
