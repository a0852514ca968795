"""Taking values out of a tensor as plain Python objects, which have no gradient."""

from __future__ import annotations

import math
import os
import sys
from typing import Any

import numpy as np

from ...boundary import public
from ...core.tensor import Tensor
from ...devices import CPU
from ...devices.transfers import as_lists, value_of, values_on
from ...errors.lines import PACKAGE_FOLDER
from ...hints import Array
from ...observer import Cause, listeners

_COURSE_FOLDER = PACKAGE_FOLDER + "course" + os.sep  # It uses tensors as a learner does, and PyTorch's too.


def _on_host(tensor: Tensor, cause: Cause) -> Array:
    if tensor._metadata.backend is CPU:
        return tensor._array
    return values_on(CPU, tensor, "check" if listeners and _is_asked_by_tensorkit() else cause)


def _is_asked_by_tensorkit() -> bool:
    """Our own code says `if mask.any():` too. That transfer must not be put down to an `if` of the learner's."""
    frame = sys._getframe(1)
    # Step out of this module, and out of the wrappers around the function.
    passed = __name__, public.__module__, "tensorkit.overrides."
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(passed):
        frame = frame.f_back
    filename = frame.f_code.co_filename
    return filename.startswith(PACKAGE_FOLDER) and not filename.startswith(_COURSE_FOLDER)


@public
def item(self: Tensor) -> Any:
    """A copy of the only element, as a Python number.

    >>> tensor([[2.5]]).item()
    2.5
    """
    if (metadata := self._metadata).numel != 1:
        raise RuntimeError(
            f"a Tensor with {self.numel()} elements cannot be converted to Scalar\n"
            "Reduce it to one number first, with sum() or mean(), or get them all with tolist()."
        )
    return (self._array if metadata.backend is CPU else _on_host(self, "item")).item()


def tolist(self: Tensor) -> Any:
    """A copy of the elements, as nested lists of Python numbers.

    >>> eye(2).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return as_lists(_on_host(self, "tolist"))


@public
def truth(self: Tensor) -> bool:
    if self._metadata.numel != 1:
        raise RuntimeError(
            f"Boolean value of Tensor with {'more than one value' if self.numel() else 'no values'} is ambiguous\n"
            "`if`, `and`, `or` and `in` need one truth value. Use .any() or .all(), or & and | between masks.\n"
            "Put each comparison in parentheses: (x > 0) & (x < 5)."
        )
    return bool(_on_host(self, "if").item())


def _number(input: Tensor) -> Any:
    if input._metadata.numel != 1:
        raise ValueError(
            f"only one element tensors can be converted to Python scalars\nThis one has shape {list(input.shape)}."
        )
    return _on_host(input, "number").item()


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
    if self._metadata.numel != 1 or self.dtype.is_floating_point:
        raise TypeError("only integer tensors of a single element can be converted to an index")
    return int(value_of(self, "number"))


def length(self: Tensor) -> int:
    if not self._metadata.ndim:
        raise TypeError("len() of a 0-d tensor\nIt is a single number, with no axis to measure. item() gives it.")
    return self._metadata.shape[0]


def formatted(self: Tensor, spec: str) -> str:
    if not self._metadata.ndim and not self.is_meta:
        return format(value_of(self, "print"), spec)
    if spec:
        raise TypeError(
            "unsupported format string passed to Tensor.__format__\n"
            f"Only a 0-d tensor formats as a number, and this one has shape {list(self.shape)}. Use item()."
        )
    return str(self)


def contains(self: Tensor, element: Any) -> bool:
    if not isinstance(element, Tensor | int | float | np.number):
        raise RuntimeError(f"Tensor.__contains__ only supports Tensor or scalar, but you passed in a {type(element)}.")
    return bool(value_of((self == element).any(), "compare"))
