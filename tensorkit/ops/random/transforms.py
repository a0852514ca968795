"""PyTorch's ways to turn a generator's 32-bit words into other distributions. Each gives a flat NumPy array."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from ...hints import Array
from ...random import Generator

# Constants are 0-d arrays, because NumPy takes as long to convert a Python number as to compute a short row.
_WORD_BITS = np.array(32, "uint64")


class Precision:
    """The float that a draw is computed in, with the constants that it needs."""

    def __init__(self, name: str, digits: int) -> None:
        self.dtype, self.is_wide = np.dtype(name), digits > 32
        self.mask = np.array(2**digits - 1, "uint64")
        self.unit, self.one, self.minus_two = (np.array(each, name) for each in (2**-digits, 1, -2))
        self.unit_angle = np.array(math.tau * 2**-digits, name)


SINGLE, DOUBLE = Precision("float32", 24), Precision("float64", 53)


def words(generator: Generator, count: int, is_wide: bool) -> Array:
    """32-bit words, or 64-bit ones made of two each."""
    drawn = generator._twister._bit_generator.random_raw(2 * count if is_wide else count)
    return drawn[::2] << _WORD_BITS | drawn[1::2] if is_wide else drawn


def uniforms(generator: Generator, count: int, precision: Precision) -> Array:
    """Keep as many bits as the float has digits, and read them as a fraction."""
    return (words(generator, count, precision.is_wide) & precision.mask).astype(precision.dtype) * precision.unit


def permutation(generator: Generator, count: int) -> Array:
    """The Fisher-Yates shuffle."""
    order = list(range(count))
    for position, word in enumerate(words(generator, max(count - 1, 0), False).tolist()):
        other = position + word % (count - position)
        order[position], order[other] = order[other], order[position]
    return np.array(order, np.int64)


def normals_in_pairs(generator: Generator, count: int) -> Array:
    """The Box-Muller method: a random angle and radius give two normals. One left over is kept for next time."""
    values: Any = [] if generator._spare_normal is None else [generator._spare_normal]
    pairs = uniforms(generator, (count - len(values) + 1) // 2 * 2, DOUBLE).reshape(-1, 2)
    if count < 16:  # Python is done with these before NumPy has started.
        for turn, fraction in pairs.tolist():
            radius, angle = math.sqrt(-2 * math.log1p(-fraction)), math.tau * turn
            values += radius * math.cos(angle), radius * math.sin(angle)
    else:  # A complex number holds the cosine and the sine side by side.
        points = np.sqrt(-2 * np.log1p(-pairs[:, 1])) * np.exp(1j * math.tau * pairs[:, 0])
        values = np.concatenate((values, points.view(DOUBLE.dtype)))
    generator._spare_normal = float(values[count]) if len(values) > count else None
    return np.asarray(values[:count])


def normals_in_blocks(generator: Generator, count: int, precision: Precision, skips_remainder: bool) -> Array:
    """The same method on 16 at a time. If some are left over, the last 16 are drawn afresh."""
    length, firsts, lasts = _blocks(count, skips_remainder)
    values = (words(generator, length, precision.is_wide) & precision.mask).astype(precision.dtype)
    radii = np.sqrt(precision.minus_two * np.log(precision.one - values[firsts] * precision.unit))
    angles = values[lasts] * precision.unit_angle
    values[firsts], values[lasts] = radii * np.cos(angles), radii * np.sin(angles)
    if length == count:
        return values
    values[count - 16 : count] = values[-16:]
    return values[:count]


@functools.lru_cache(maxsize=32)
def _blocks(count: int, skips_remainder: bool) -> tuple[int, Array, Array]:
    """How many words to draw, and the positions of the first 8 of each block and of the last 8."""
    whole = count - count % 16
    length = count if whole == count else (whole if skips_remainder else count) + 16
    starts = np.arange(0, whole if whole == count else whole + 16, 16)
    starts[-1] = length - 16
    firsts = (starts[:, None] + np.arange(8)).ravel()
    return length, firsts, firsts + 8
