"""Switches with which PyTorch trades exactness for speed. Here they are remembered, and change no result.

Products always use all of float32's digits, and on the CPU every operation gives the same result each time.
"""

from ..boundary import public
from ..errors.lines import warn

__all__ = [
    "are_deterministic_algorithms_enabled",
    "get_float32_matmul_precision",
    "is_deterministic_algorithms_warn_only_enabled",
    "set_float32_matmul_precision",
    "use_deterministic_algorithms",
]

_precision = "highest"
_is_deterministic = _warns_only = False


@public
def set_float32_matmul_precision(precision: str) -> None:
    """Allow products to use fewer digits, with "high" or "medium". tensorkit never does.

    >>> set_float32_matmul_precision("highest")
    """
    global _precision
    if not isinstance(precision, str):
        raise RuntimeError(f"set_float32_matmul_precision expects a str, but got {type(precision).__name__}")
    if precision in ("highest", "high", "medium"):
        _precision = precision
    else:
        warn(f"{precision} is not one of 'highest', 'high', or 'medium', so the precision stays '{_precision}'.")


def get_float32_matmul_precision() -> str:
    """What `set_float32_matmul_precision` was last given.

    >>> get_float32_matmul_precision()
    'highest'
    """
    return _precision


@public
def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Ask that the same inputs always give the same results. On the CPU they do anyway.

    On a real GPU, sums through repeated indices can still differ in their last digit.

    >>> use_deterministic_algorithms(False)
    """
    global _is_deterministic, _warns_only
    if not (isinstance(mode, bool) and isinstance(warn_only, bool)):
        raise TypeError(f"use_deterministic_algorithms() takes bools, not {mode!r} and {warn_only!r}")
    _is_deterministic, _warns_only = mode, warn_only


def are_deterministic_algorithms_enabled() -> bool:
    """The `mode` that `use_deterministic_algorithms` was last given.

    >>> are_deterministic_algorithms_enabled()
    False
    """
    return _is_deterministic


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    """The `warn_only` that `use_deterministic_algorithms` was last given.

    >>> is_deterministic_algorithms_warn_only_enabled()
    False
    """
    return _warns_only
