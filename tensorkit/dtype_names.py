"""The public names of the dtypes. They are kept apart because three of them hide Python's own types."""

from .dtypes import (
    bfloat16,
    bool_,
    dtype,
    finfo,
    float16,
    float32,
    float64,
    get_default_dtype,
    iinfo,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)

__all__ = [
    "bfloat16",
    "bool",
    "double",
    "dtype",
    "finfo",
    "float",
    "float16",
    "float32",
    "float64",
    "get_default_dtype",
    "half",
    "iinfo",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "long",
    "set_default_dtype",
    "short",
    "uint8",
]

bool = bool_
short, int, long = int16, int32, int64
half, float, double = float16, float32, float64
