"""Checks that several families of operations share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import promotion
from ..core import dtypes
from ..core.dtypes import dtype
from ..core.tensor import Tensor
from ..devices.transfers import value_of
from ..errors.dtype_errors import cannot_store, cast_to
from ..hints import Number


def tensor(value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        raise TypeError(f"expected a Tensor, not {type(value).__name__}")
    return value


def tensors(spread: Sequence[Any]) -> list[Tensor]:
    """Read `f(a, b)` and `f([a, b])` alike."""
    is_packed = len(spread) == 1 and isinstance(spread[0], Sequence)
    return [tensor(each) for each in (spread[0] if is_packed else spread)]


def number(value: Any) -> Number:
    """Read an argument that has to be one number. A 0-d tensor will do, if no gradient would be lost."""
    if isinstance(value, np.generic):
        value = value.item()
    elif isinstance(value, Tensor) and not value.ndim and not value.requires_grad:
        value = value_of(value, "number")
    if not isinstance(value, int | float):
        raise TypeError(f"expected a Number, not {type(value).__name__}")
    return value


def floating(input: Tensor, phrase: str) -> None:
    if not input.dtype.is_floating_point:
        raise RuntimeError(f"{phrase}\nThe tensor is {input.dtype._name}. Convert it first, with .float().")


def same_dtype(phrase: str, **operands: Tensor) -> None:
    """For operations that do not promote."""
    found = {each.dtype for each in operands.values()}
    if len(found) > 1:
        # Where float64 meets float32, it is usually data from NumPy meeting a model, and the data should give way.
        wanted = dtypes.float32 if dtypes.float32 in found else promotion.common_dtype(operands.values())
        described = " and ".join(f"{name} is {each.dtype._name}" for name, each in operands.items())
        odd = next(name for name, each in operands.items() if each.dtype is not wanted)
        raise RuntimeError(f"{phrase}\nThis operation does not mix dtypes: {described}. Use {odd}{cast_to(wanted)}.")


def can_store(result: dtype, target: dtype) -> None:
    if result._kind > target._kind:
        raise cannot_store(result, target)


def extremes(index: Tensor) -> tuple[int, int]:
    """The largest and the smallest element, to check them."""
    read = index._backend.xp.read
    return read(index._array.max(), "check"), read(index._array.min(), "check")


def indices_within(index: Tensor, size: int, dim: int, error: type[Exception], allow_negative: bool) -> None:
    """Checked here because not every device's arrays check for themselves."""
    if index._array.size:
        for extreme in extremes(index):
            if not (-size if allow_negative else 0) <= extreme < size:
                raise out_of_bounds(extreme, size, dim, error)


def rows_within(index: Tensor, size: int, dim: int) -> None:
    try:
        indices_within(index, size, dim, IndexError, allow_negative=False)
    except IndexError as error:
        raise IndexError(f"index out of range in self: {error}") from None


def out_of_bounds(index: int, size: int, dim: int, error: type[Exception] = IndexError) -> Exception:
    valid = f"Its indices run from 0 to {size - 1}." if size else "That dimension is empty."
    return error(f"index {index} is out of bounds for dimension {dim} with size {size}\n{valid}")


def index_dtype(name: str, index: Tensor) -> None:
    if index.dtype not in (dtypes.int64, dtypes.int32) and index._array.size:
        raise RuntimeError(
            f"{name}(): Expected dtype int32/int64 for index\n"
            f"The index is {index.dtype._name}. Convert it with .long()."
        )


def dropout_probability(p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
    return p
