"""Taking values out of a tensor as plain Python objects, which have no gradient."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _tensor
from ..boundary import public
from ..observer import note_reading

if TYPE_CHECKING:
    from .._tensor import Tensor


@public
def item(self: Tensor) -> Any:
    """A copy of the only element, as a Python number.

    >>> tensor([[2.5]]).item()
    2.5
    """
    if self._array.size != 1:
        raise RuntimeError(
            f"a Tensor with {self.numel()} elements cannot be converted to Scalar\n"
            "Reduce it to one number first, with sum() or mean(), or get them all with tolist()."
        )
    note_reading(self, "item")
    return self._array.item()


def tolist(self: Tensor) -> Any:
    """A copy of the elements, as nested lists of Python numbers.

    >>> eye(2).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    note_reading(self, "tolist")
    return self._array.tolist()


@public
def truth(self: Tensor) -> bool:
    if self._array.size != 1:
        raise RuntimeError(
            f"Boolean value of Tensor with {'more than one value' if self.numel() else 'no values'} is ambiguous\n"
            "`if`, `and`, `or` and `in` need one truth value. Use .any() or .all(), or & and | between masks.\n"
            "Put each comparison in parentheses: (x > 0) & (x < 5)."
        )
    note_reading(self, "if")
    return bool(self._array.item())


def _number(input: Tensor) -> Any:
    if input._array.size != 1:
        raise ValueError(
            f"only one element tensors can be converted to Python scalars\nThis one has shape {list(input.shape)}."
        )
    note_reading(input, "number")
    return input._array.item()


@public
def as_float(self: Tensor) -> float:
    return float(_number(self))


@public
def as_int(self: Tensor) -> int:
    number = _number(self)
    if not math.isfinite(number):
        raise (ValueError if math.isnan(number) else OverflowError)(f"cannot convert float {number} to integer")
    return int(number)


def as_index(self: Tensor) -> int:
    if self._array.size != 1 or self._dtype.is_floating_point:
        raise TypeError("only integer tensors of a single element can be converted to an index")
    note_reading(self, "number")
    return int(self._array.item())


def length(self: Tensor) -> int:
    if not self._array.ndim:
        raise TypeError("len() of a 0-d tensor\nIt is a single number, with no axis to measure. item() gives it.")
    return len(self._array)


def formatted(self: Tensor, spec: str) -> str:
    if not self._array.ndim:
        note_reading(self, "print")
        return format(self._array.item(), spec)
    if spec:
        raise TypeError(
            "unsupported format string passed to Tensor.__format__\n"
            f"Only a 0-d tensor formats as a number, and this one has shape {list(self.shape)}. Use item()."
        )
    return str(self)


def contains(self: Tensor, element: Any) -> bool:
    if not isinstance(element, _tensor.Tensor | int | float | np.number):
        raise RuntimeError(f"Tensor.__contains__ only supports Tensor or scalar, but you passed in a {type(element)}.")
    return bool((self == element).any())
