"""Reading a dtype from an argument, or from one of NumPy's."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ..core.dtypes import BY_NAME, bool_, dtype, float64, int64
from ..errors import dtype_errors

_BY_PYTHON_TYPE = {bool: bool_, int: int64, float: float64}


@functools.cache
def dtype_of_numpy(numpy_dtype: np.dtype[Any]) -> dtype:
    if numpy_dtype.name not in BY_NAME:
        raise dtype_errors.not_offered(numpy_dtype, BY_NAME)
    return BY_NAME[numpy_dtype.name]


def parse_dtype(given: object, default: dtype | None = None) -> dtype:
    """Read a `dtype=` argument, which may also be Python's bool, int or float."""
    if isinstance(given, dtype):
        return given
    if given is None and default is not None:
        return default
    if isinstance(given, type) and given in _BY_PYTHON_TYPE:
        return _BY_PYTHON_TYPE[given]
    raise dtype_errors.not_a_dtype(given)
