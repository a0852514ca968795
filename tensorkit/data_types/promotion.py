"""Asking which dtype a mixture of operands gives. The rules are in `core/dtypes.py` and `core/pointwise.py`."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from ..core import dtypes, pointwise
from ..core.dtypes import dtype
from ..core.metadata import Metadata, describe_number
from ..core.tensor import Tensor
from ..hints import Operand
from .parsing import parse_dtype

__all__ = ["can_cast", "promote_types", "result_type"]


def common_dtype(operands: Iterable[Operand | Metadata]) -> dtype:
    kinds: list[Metadata | type] = []
    for each in operands:
        kinds.append(each._metadata if isinstance(each, Tensor) else each if isinstance(each, Metadata) else type(each))
    return _common_dtype(dtypes.default, *kinds)


@functools.lru_cache(maxsize=1024)
def _common_dtype(default: dtype, *kinds: Metadata | type) -> dtype:
    """The default dtype is part of the key, because it is what a Python float counts as."""
    return pointwise.common_dtype([describe_number(each) if isinstance(each, type) else each for each in kinds])


def result_type(tensor: Operand, other: Operand) -> dtype:
    """The dtype of `tensor + other`.

    >>> result_type(tensor([1, 2]), 0.5)
    torch.float32
    """
    for operand in (tensor, other):
        if not isinstance(operand, Tensor | int | float):
            raise TypeError(f"result_type() takes tensors and numbers, not {type(operand).__name__}")
    return common_dtype((tensor, other))


def promote_types(type1: dtype, type2: dtype) -> dtype:
    """The dtype that tensors of these two dtypes give when they have equal rank.

    >>> promote_types(uint8, int8)
    torch.int16
    """
    return dtypes.promote(parse_dtype(type1), parse_dtype(type2))


def can_cast(from_: dtype, to: dtype) -> bool:
    """Whether a result of dtype `from_` may be written into a tensor of dtype `to`: never down the ladder of kinds.

    >>> can_cast(float64, float16), can_cast(float32, int64)
    (True, False)
    """
    return parse_dtype(from_)._kind <= parse_dtype(to)._kind
