"""How many threads an operation may use. Only NumPy's linear algebra ever uses more than one."""

import importlib
import os

from .. import shapes
from ..boundary import public
from ..errors.lines import warn

__all__ = ["get_num_threads", "set_num_threads"]

_limit: int | None = None


def get_num_threads() -> int:
    """What `set_num_threads` was last given, or else the number of processors.

    >>> get_num_threads() >= 1
    True
    """
    return _limit or os.cpu_count() or 1


@public
def set_num_threads(count: int, /) -> None:
    """Limit the threads of matrix products. It needs the package threadpoolctl, and warns if that is missing.

    >>> set_num_threads(1)
    >>> get_num_threads()
    1
    """
    global _limit
    if shapes.whole(count, "count") < 1:
        raise RuntimeError("set_num_threads expects a positive integer")
    try:
        importlib.import_module("threadpoolctl").threadpool_limits(count, "blas")
        _limit = count
    except ImportError:
        warn("NumPy's threads were not limited. Install threadpoolctl, or set OMP_NUM_THREADS before starting Python.")
