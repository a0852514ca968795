"""The public names of the dtypes. They are kept apart because three of them hide Python's own types."""

from ..core.dtypes import bfloat16, bool_, dtype, float16, float32, float64, int8, int16, int32, int64, uint8
from .type_info import finfo, iinfo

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
    "half",
    "iinfo",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "long",
    "short",
    "uint8",
]

bool = bool_
short, int, long = int16, int32, int64
half, float, double = float16, float32, float64
