"""The operands of a calculation, read without disturbing them, and small copies of them to calculate with."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from ...core import dtypes
from ..wording import kind_of
from .footprints import Array, Index, footprint, is_array, is_tensor
from .gpu_numbers import GpuNumbers
from .values import require_readable

Numbers: TypeAlias = np.ndarray[Any, np.dtype[Any]]


def as_operand(value: object, name: str) -> Any:
    """A tensor, a NumPy array or a Python number. `name` is what an error will call anything else."""
    if is_array(value):
        require_readable(value, name)
        return value
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, int | float):
        raise TypeError(f"Expected a tensor, an array or a number, but {name} is {kind_of(value)}.")
    if isinstance(number, int) and not -(2**63) <= number < 2**63:
        raise ValueError(f"{name} does not fit in 64 bits. Write it as a float.")
    return number


def numbers_of(operand: Any) -> Numbers:
    """The values, as a NumPy array that is only for reading. Nothing is copied.

    For a tensor on a GPU it is a stand-in, of which `np.asarray` fetches the part that has been picked.
    """
    if not is_tensor(operand):
        return np.asarray(operand)
    place = footprint(operand)
    dtype = dtypes.bfloat16._numpy if place.dtype == "bfloat16" else np.dtype(place.dtype)
    if 0 in place.shape:
        return np.empty(place.shape, dtype)
    if place.device != "cpu":
        return cast(Numbers, GpuNumbers(operand, place, dtype))
    numbers: Numbers = place.outline(operand).view(dtype)  # numpy() would stop the storage from ever growing.
    return numbers


def devices_of(*operands: Any) -> list[str]:
    """Where the operands are. A number, or a 0-d tensor on the CPU, goes wherever it is needed."""
    places = [footprint(each) for each in operands if is_array(each)]
    return sorted({place.device for place in places if place.shape or place.device != "cpu"})


def library_of(*operands: object) -> Any:
    """The module that the first tensor comes from, or NumPy if there is no tensor."""
    for operand in filter(is_tensor, operands):
        return sys.modules["tensorkit" if isinstance(operand, sys.modules["tensorkit"].Tensor) else "torch"]
    return np


def copy_into(library: Any, numbers: Numbers) -> Array:
    """A new tensor or array of this library, with these values and their dtype."""
    if library is np:
        return np.array(numbers)
    if numbers.dtype.name == "bfloat16":
        return library.from_numpy(numbers.astype("float32", order="C")).to(library.bfloat16)
    return library.from_numpy(numbers.astype(numbers.dtype.name, order="C"))


def pick(numbers: Numbers, indices: Sequence[Index]) -> Numbers:
    """The entries at these indices of the leading axes, stacked along a new first axis."""
    return np.stack([np.asarray(numbers[index]) for index in indices]) if indices else np.empty(0, numbers.dtype)
