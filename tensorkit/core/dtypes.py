"""The ten element types, and the one that a mixture of them gives."""

from __future__ import annotations

import enum
import functools
import importlib
from typing import Any

import numpy as np


class Kind(enum.IntEnum):
    """The ladder that promotion climbs and never descends."""

    BOOL = 0
    INTEGER = 1
    FLOAT = 2


class dtype:
    """The type of a tensor's elements.

    >>> float32.itemsize, int64.is_floating_point
    (4, False)
    """

    __module__ = "tensorkit"

    def __init__(self, name: str, kind: Kind, itemsize: int, old_name: str) -> None:
        self._name = name
        self._kind = kind
        self._old_name = old_name  # as in `LongTensor`, and in many of PyTorch's messages
        self._is_half = kind is Kind.FLOAT and itemsize == 2
        self.itemsize = itemsize
        self.is_floating_point = kind is Kind.FLOAT
        self.is_signed = name not in ("bool", "uint8")
        self.is_complex = False

    @functools.cached_property
    def _numpy(self) -> np.dtype[Any]:
        if self._name == "bfloat16":
            importlib.import_module("ml_dtypes")  # teaches NumPy the name. It is slow, and seldom needed.
        return np.dtype(self._name)

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return named, (self._name,)


bool_ = dtype("bool", Kind.BOOL, 1, "Bool")
uint8 = dtype("uint8", Kind.INTEGER, 1, "Byte")
int8 = dtype("int8", Kind.INTEGER, 1, "Char")
int16 = dtype("int16", Kind.INTEGER, 2, "Short")
int32 = dtype("int32", Kind.INTEGER, 4, "Int")
int64 = dtype("int64", Kind.INTEGER, 8, "Long")
float16 = dtype("float16", Kind.FLOAT, 2, "Half")
bfloat16 = dtype("bfloat16", Kind.FLOAT, 2, "BFloat16")
float32 = dtype("float32", Kind.FLOAT, 4, "Float")
float64 = dtype("float64", Kind.FLOAT, 8, "Double")

ALL = (bool_, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64)
BY_NAME = {each._name: each for each in ALL}
default = float32  # what Python's floats become


def named(name: str) -> dtype:
    return BY_NAME[name]


def promote(first: dtype, second: dtype) -> dtype:
    """The higher kind wins, and within one kind the wider dtype."""
    low, high = sorted((first, second), key=lambda each: (each._kind, each.itemsize))
    if low is high or (low._kind, low.itemsize) != (high._kind, high.itemsize):
        return high
    return float32 if high.is_floating_point else int16  # Neither of the two holds all of the other's values.


def floating(given: dtype) -> dtype:
    """The dtype for a result that is seldom whole, such as a quotient or a sine."""
    return given if given.is_floating_point else default
