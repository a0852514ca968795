"""The order in which floats are added up. It decides the last digit of a sum, which `loss.item()` shows.

PyTorch on an x86 CPU keeps several running totals side by side, and sets each aside after 16 terms. The same order
here gives the same digits. Where its order depends on threads or on an unusual layout, any accurate one will do.

The order follows from the shape alone. So the functions here take a shape, and give a function that adds up the first
axis of such an array. That way the order is worked out only once.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..hints import Array, Shape

Adder: TypeAlias = Callable[[Array], Array]

_RUN = 16  # terms in a running total, before it is set aside
_WAYS = 4  # running totals that take turns
_REGISTER = 32  # bytes that the processor adds at once
_ONE_THREAD = 32768  # elements, above which PyTorch shares out the work
_LONG_LOOP = 64  # elements, enough to make up for the cost of starting one of NumPy's inner loops
_MOST_DIMS = 60  # Grouping the terms takes a few more axes, and NumPy allows 64.


def total(input: Array, dims: Shape, keepdim: bool = False) -> Array:
    """The sum over `dims`, in the input's dtype or a wider one."""
    if type(input) is not np.ndarray:
        return input.sum(dims, widest(input), keepdims=keepdim)
    return _strategy(input.dtype, input.shape, input.strides, input.flags.c_contiguous, dims, keepdim)(input)


def widest(array: Array) -> str:
    """The dtype to add up in. A long float32 sum drifts, as small terms vanish beside a large total."""
    return "int64" if array.dtype.kind in "biu" else "float64"


def has_known_order(input: Array) -> bool:
    return isinstance(input, np.ndarray) and input.dtype.char in "fd" and 1 < input.size <= _ONE_THREAD


def in_runs(terms: Array) -> Array:
    """The sum along the first axis, in the order of `_in_runs`."""
    return _in_runs(terms.shape)(terms)


@functools.lru_cache(maxsize=1024)
def _strategy(
    dtype: np.dtype[Any], shape: Shape, strides: Shape, is_contiguous: bool, dims: Shape, keepdim: Any
) -> Adder:
    size, are_adjacent = math.prod(shape), bool(dims) and max(dims) - min(dims) + 1 == len(dims)
    if dtype.char in "fd" and 1 < size <= _ONE_THREAD and is_contiguous and are_adjacent and len(shape) <= _MOST_DIMS:
        return _in_pytorchs_order(shape, min(dims), max(dims) + 1, keepdim, _REGISTER // dtype.itemsize)
    if dtype.char != "f":
        wide = np.dtype("int64" if dtype.kind in "biu" else "float64")
        return lambda input: np.add.reduce(input, dims, wide, keepdims=keepdim)
    if size > _ONE_THREAD:
        count = math.prod(shape[dim] for dim in dims)
        if count <= _RUN or (is_contiguous and count < _RUN * _LONG_LOOP and min(dims) + len(dims) == len(shape)):
            return lambda input: np.add.reduce(input, dims, keepdims=keepdim)  # NumPy adds each row up in pairs.
        outermost = max(dims, key=lambda dim: shape[dim] * strides[dim])
        if shape[outermost] // _RUN * strides[outermost] >= _LONG_LOOP * dtype.itemsize:
            return functools.partial(_in_blocks, outermost, dims, keepdim)
    return lambda input: np.add.reduce(input, dims, np.float64, keepdims=keepdim).astype(dtype)


def _in_blocks(dim: int, dims: Shape, keepdim: Any, input: Array) -> Array:
    """Cut `dim` into 16 blocks and add those in float32. Only that sum, a 16th of the input, is slowly widened."""
    before, size, after = input.shape[:dim], input.shape[dim], input.shape[dim + 1 :]
    earlier_axes, whole = [slice(None)] * dim, size - size % _RUN
    folded = np.add.reduce(input[*earlier_axes, :whole].reshape(*before, _RUN, -1, *after), dim)
    result = np.add.reduce(folded, dims, np.float64, keepdims=keepdim)
    if whole < size:
        result += np.add.reduce(input[*earlier_axes, whole:], dims, np.float64, keepdims=keepdim)
    return result.astype(input.dtype)


# PyTorch's order


def _in_pytorchs_order(shape: Shape, first: int, end: int, keepdim: bool, lanes: int) -> Adder:
    """For the axes from `first` up to `end`, which become one and go to the front."""
    before, count, after = shape[:first], math.prod(shape[first:end]), shape[end:]
    rows, columns = math.prod(before), math.prod(after)
    result = before + (1,) * ((end - first) * keepdim) + after
    terms = (count, *result)
    # Columns go in groups, and only those left over take turns.
    grouped = columns - columns % (_WAYS * lanes if columns >= lanes else _WAYS)
    if columns == 1:
        add = _in_lanes(terms, lanes)
    elif grouped in (0, columns):
        add = _in_runs(terms) if grouped else _taking_turns(terms)
    else:
        terms = (count, rows, columns)
        add = _in_two_parts(terms, grouped, result)
    if rows > 1:
        return lambda input: add(input.reshape(rows, count, columns).swapaxes(0, 1).copy().reshape(terms))
    return add if terms == shape else lambda input: add(input.reshape(terms))


def _in_two_parts(shape: Shape, grouped: int, result: Shape) -> Adder:
    count, rows, columns = shape
    add_left, add_right = _in_runs((count, rows, grouped)), _taking_turns((count, rows, columns - grouped))

    def add(terms: Array) -> Array:
        totals = np.empty(result, terms.dtype)
        parts = add_left(terms[..., :grouped]), add_right(terms[..., grouped:])
        np.concatenate(parts, 1, totals.reshape(rows, columns))
        return totals

    return add


def _one_by_one(shape: Shape) -> Adder:
    if math.prod(shape[1:]) > 1:
        return np.add.reduce
    # Along neighbors, `reduce` would choose an order of its own. Adding 0 turns -0.0 into 0.0, as it does there.
    return lambda terms: np.add.accumulate(terms)[-1] + 0


@functools.lru_cache(maxsize=1024)
def _in_runs(shape: Shape) -> Adder:
    """Add up each run of terms, then each run of those totals, and so on. What each round leaves over comes first."""
    if shape[0] <= _RUN:
        return _one_by_one(shape)
    rest, one_by_one = shape[1:], _one_by_one(shape)

    def add(terms: Array) -> Array:
        leftovers = []
        while whole := len(terms) - len(terms) % _RUN:
            if whole < len(terms):
                leftovers.append(one_by_one(terms[whole:]))
            # The copy pays for itself: NumPy then adds a term to every run in one long loop.
            terms = one_by_one(terms[:whole].reshape(-1, _RUN, *rest).swapaxes(0, 1).copy())
        return functools.reduce(np.add, leftovers) + one_by_one(terms) if leftovers else one_by_one(terms)

    return add


def _taking_turns(shape: Shape) -> Adder:
    """Deal the terms out to four totals. Those left over go to the first."""
    if shape[0] <= _WAYS:
        return _one_by_one(shape)
    whole, dealt = shape[0] - shape[0] % _WAYS, (shape[0] // _WAYS, _WAYS, *shape[1:])
    add_each, add_totals = _in_runs(dealt), _one_by_one(shape)
    if whole == shape[0]:
        return lambda terms: add_totals(add_each(terms.reshape(dealt)))

    def add(terms: Array) -> Array:
        totals = add_each(terms[:whole].reshape(dealt))
        return add_totals(np.concatenate([totals[:1], terms[whole:], totals[1:]]))

    return add


def _in_lanes(shape: Shape, lanes: int) -> Adder:
    """For terms that lay side by side in memory, and so are read a register at a time."""
    if shape[0] < lanes:
        return _taking_turns(shape)
    whole, registers = shape[0] - shape[0] % lanes, (shape[0] // lanes, lanes, *shape[1:])
    add_registers, add_lanes = _taking_turns(registers), _one_by_one(shape)
    if whole == shape[0]:
        return lambda terms: add_lanes(add_registers(terms.reshape(registers)))
    return lambda terms: add_lanes(np.concatenate([terms[whole:], add_registers(terms[:whole].reshape(registers))]))
