"""Temporary."""

from typing import Any

import numpy as np

from ...core import pointwise as core
from ...core.in_place import apply_
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Operand
from .. import checks
from ..out import apply_into


class Pointwise(core.Pointwise):
    def __new__(cls, *values, **named):
        op = object.__new__(cls)
        vars(op).update(zip(cls.settings, values), **named)
        return op


def pointwise(node, *operands, out=None):
    return apply_into(out, node, *operands)


def pointwise_(node, target, *others):
    return apply_(node, checks.tensor(target), *others)


def as_operand(value: Any) -> Operand:
    if isinstance(value, Tensor):
        return value
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, int | float):
        raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")
    dtype_errors.check_int64(number)
    return number
