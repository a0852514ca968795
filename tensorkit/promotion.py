"""Which dtype a mixture of operands gives.

Kind decides first: float beats integer, which beats bool. Within the winning kind, rank decides: tensors with
dimensions beat 0-d tensors, which beat Python numbers. Among equals, the result is wide enough for all of them.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable

from . import dtypes
from .dtypes import dtype
from .hints import Operand

__all__ = ["can_cast", "promote_types", "result_type"]

NUMBER, ZERO_DIM, WITH_DIMS = range(3)


def rank_and_dtype(operand: Operand) -> tuple[int, dtype]:
    if isinstance(operand, bool):
        return NUMBER, dtypes.bool_
    if isinstance(operand, int):
        return NUMBER, dtypes.int64
    if isinstance(operand, float):
        return NUMBER, dtypes.get_default_dtype()
    return WITH_DIMS if operand._array.ndim else ZERO_DIM, operand._dtype


def common_dtype(operands: Iterable[Operand]) -> dtype:
    return _decide(tuple(map(rank_and_dtype, operands)))


@functools.lru_cache(maxsize=1024)
def _decide(candidates: tuple[tuple[int, dtype], ...]) -> dtype:
    best = max((each._kind, rank) for rank, each in candidates)
    return functools.reduce(promote_types, [each for rank, each in candidates if (each._kind, rank) == best])


def floating(given: dtype) -> dtype:
    """The dtype for a result that is seldom whole, such as a quotient or a sine."""
    return given if given.is_floating_point else dtypes.get_default_dtype()


def result_type(tensor: Operand, other: Operand) -> dtype:
    """The dtype of `tensor + other`.

    >>> result_type(tensor([1, 2]), 0.5)
    torch.float32
    """
    for operand in (tensor, other):
        if not isinstance(operand, int | float) and not hasattr(operand, "_dtype"):
            raise TypeError(f"result_type() takes tensors and numbers, not {type(operand).__name__}")
    return common_dtype((tensor, other))


def promote_types(type1: dtype, type2: dtype) -> dtype:
    """The dtype that tensors of these two dtypes give when they have equal rank.

    >>> promote_types(uint8, int8)
    torch.int16
    """
    low, high = sorted(map(dtypes.parse, (type1, type2)), key=lambda each: (each._kind, each.itemsize))
    if low is high or (low._kind, low.itemsize) != (high._kind, high.itemsize):
        return high
    # Two dtypes of one size, where neither holds all of the other's values.
    return dtypes.float32 if high.is_floating_point else dtypes.int16


def can_cast(from_: dtype, to: dtype) -> bool:
    """Whether a result of dtype `from_` may be written into a tensor of dtype `to`: never down the ladder of kinds.

    >>> can_cast(float64, float16), can_cast(float32, int64)
    (True, False)
    """
    return dtypes.parse(from_)._kind <= dtypes.parse(to)._kind
