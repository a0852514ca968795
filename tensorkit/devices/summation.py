"""The order in which floats are added up. It decides the last digit of a sum, which `loss.item()` shows.

PyTorch on an x86 CPU keeps several running totals side by side, and sets each aside after 16 terms. The same order
here gives the same digits. Where its order depends on threads or on an unusual layout, float64 is used instead.
"""

from __future__ import annotations

import math

import numpy as np

from ..hints import Array, Shape

_RUN = 16  # terms in a running total, before it is set aside
_WAYS = 4  # running totals that take turns
_REGISTER = 32  # bytes that the processor adds at once
_ONE_THREAD = 32768  # elements, above which PyTorch shares out the work


def _one_by_one(terms: Array) -> Array:
    """Like the functions below, it adds along the first axis."""
    if terms.size > len(terms) and terms.strides[0] > terms.itemsize:
        return np.add.reduce(terms)
    return np.add.accumulate(terms)[-1]  # along neighbours, `reduce` would choose an order of its own


def in_runs(terms: Array) -> Array:
    """Add up each run of terms, then each run of those totals, and so on."""
    if len(terms) <= _RUN:
        return _one_by_one(terms)
    leftovers = []
    while whole := len(terms) - len(terms) % _RUN:
        if whole < len(terms):
            leftovers.append(_one_by_one(terms[whole:]))
        terms = _one_by_one(terms[:whole].reshape(-1, _RUN, *terms.shape[1:]).swapaxes(0, 1))
    return sum([*leftovers[1:], _one_by_one(terms)], leftovers[0]) if leftovers else _one_by_one(terms)


def _taking_turns(terms: Array) -> Array:
    if len(terms) <= _WAYS:
        return _one_by_one(terms)
    whole = len(terms) - len(terms) % _WAYS
    totals = in_runs(terms[:whole].reshape(-1, _WAYS, *terms.shape[1:]))
    return _one_by_one(np.concatenate([totals[:1], terms[whole:], totals[1:]]))


def _of_neighbours(terms: Array) -> Array:
    """For terms that lie side by side in memory, and so are read a register at a time."""
    lanes = _REGISTER // terms.itemsize
    if len(terms) < lanes:
        return _taking_turns(terms)
    whole = len(terms) - len(terms) % lanes
    totals = _taking_turns(terms[:whole].reshape(-1, lanes, *terms.shape[1:]))
    return _one_by_one(np.concatenate([terms[whole:], totals]))


def _of_columns(terms: Array) -> Array:
    """For terms that lie a row apart. Columns go in groups, and only those left over take turns."""
    lanes, columns = _REGISTER // terms.itemsize, terms.shape[-1]
    whole = columns - columns % (_WAYS * lanes if columns >= lanes else _WAYS)
    if whole in (0, columns):
        return in_runs(terms) if whole else _taking_turns(terms)
    return np.concatenate([in_runs(terms[..., :whole]), _taking_turns(terms[..., whole:].copy())], -1)


def has_known_order(input: Array) -> bool:
    return isinstance(input, np.ndarray) and input.dtype.char in "fd" and 1 < input.size <= _ONE_THREAD


def total(input: Array, dims: Shape, keepdim: bool = False) -> Array:
    """The sum over `dims`, in the input's dtype or a wider one."""
    if dims and has_known_order(input) and input.flags.c_contiguous:
        shape, first, end = input.shape, min(dims), max(dims) + 1
        if end - first == len(dims):
            terms = input.reshape(math.prod(shape[:first]), -1, math.prod(shape[end:])).swapaxes(0, 1)
            totals = _of_columns(terms) if terms.shape[2] > 1 else _of_neighbours(terms)
            # Adding 0 turns -0.0 into 0.0, as a total that starts from 0 does.
            return (totals + 0).reshape(shape[:first] + (1,) * (len(dims) * keepdim) + shape[end:])
    return input.sum(dims, widest(input), keepdims=keepdim)


def widest(array: Array) -> str:
    """The dtype to add up in. A long float32 sum drifts, as small terms vanish beside a large total."""
    return "int64" if array.dtype.kind in "biu" else "float64"
