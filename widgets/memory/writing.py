"""Turning what a learner typed into a write to one element."""

from decimal import Decimal

import numpy as np

from tensorkit.drawing.svg import shortened
from tensorkit.explain.inspect.autograd_state import version_of
from tensorkit.explain.inspect.footprints import Array, Index, footprint, is_tensor
from tensorkit.explain.inspect.values import number_type
from tensorkit.explain.wording import full_stopped

BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def write(array: Array, index: Index, typed: str) -> None:
    """Set one element, or raise a ValueError with a sentence for the learner and change nothing."""
    number = _parse(typed.strip(), footprint(array).dtype)
    if is_tensor(array) and version_of(array) is None:  # PyTorch would write first, and only then raise.
        raise ValueError("A tensor that was made in inference mode cannot be changed outside it.")
    # As under no_grad: the version goes up, because detach() shares the counter, but the graph records nothing.
    target = array.detach() if is_tensor(array) else array
    try:
        target[index] = number
    except (RuntimeError, ValueError) as error:
        raise ValueError(f"The write was refused: {full_stopped(str(error).splitlines()[0])}") from error


def _parse(typed: str, dtype: str) -> complex:
    """The number that was typed, if the dtype can hold it. The text is never run as code."""
    holder, quoted = number_type(dtype), f'"{shortened(typed, 200)}"'
    if holder.kind == "b":
        if typed.lower() not in BOOLEANS:
            raise ValueError(f"A bool is True or False, and {quoted} is neither.")
        return BOOLEANS[typed.lower()]
    try:
        number = complex(typed) if holder.kind == "c" else float(typed)
    except ValueError:
        raise ValueError(f"{quoted} is not a number.") from None
    if holder.kind in "iu":
        return _whole_number(typed, quoted, dtype)
    with np.errstate(over="ignore"):
        if np.isinf(holder.type(number)) and "inf" not in typed.lower():
            raise ValueError(f"{quoted} is too large for {dtype}.")
    return number


def _whole_number(typed: str, quoted: str, dtype: str) -> int:
    number, limits = Decimal(typed), np.iinfo(dtype)  # A float would lose the last digits of an int64.
    if not number.is_finite() or number != number.to_integral_value():
        raise ValueError(f"{dtype} holds integers only, and {quoted} is not one.")
    if not limits.min <= number <= limits.max:
        raise ValueError(f"{dtype} holds numbers from {limits.min} to {limits.max}, so {quoted} does not fit.")
    return int(number)
