"""The CPU's `xp`: all of NumPy, and what operations need that NumPy lacks."""

import math
from typing import Any

import numpy as np

from ..hints import Array


def erf(array: Array) -> Array:
    return np.asarray(np.frompyfunc(math.erf, 1, 1)(array), dtype=array.dtype)


def __getattr__(name: str) -> Any:
    globals()[name] = getattr(np, name)  # found directly from now on
    return globals()[name]
