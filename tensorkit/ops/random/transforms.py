"""PyTorch's ways to turn a generator's 32-bit words into other distributions. Each gives a flat NumPy array."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from ...devices.random_stream import SHORT
from ...hints import Array
from ...random import Generator

# Constants are 0-d arrays, because NumPy takes as long to convert a Python number as to compute a short row.
_WORD_BITS = np.array(32, "uint64")


def _as_they_are(words: Array) -> Array:
    return words


def _joined(words: Array) -> Array:
    """64-bit words, made of two each."""
    return words[:-1:2] << _WORD_BITS | words[1::2]


class Precision:
    """The float that a draw is computed in, with the constants that it needs."""

    def __init__(self, name: str, digits: int) -> None:
        self.dtype, self.width = np.dtype(name), 2 if digits > 32 else 1  # words to a number
        self.mask = np.array(2**digits - 1, "uint64")
        self.unit, self.one, self.minus_two, self.tau = (np.array(each, name) for each in (2**-digits, 1, -2, math.tau))

    def fractions(self, words: Array) -> Array:
        """Keep as many bits as the float has digits, and read them as a fraction."""
        return ((_joined(words) if self.width == 2 else words) & self.mask).astype(self.dtype) * self.unit

    def box_muller(self, for_radius: Array, for_angle: Array) -> tuple[Array, Array]:
        """A point at a random radius and angle has two normals as its coordinates."""
        radii, angles = np.sqrt(self.minus_two * np.log(self.one - for_radius)), for_angle * self.tau
        return radii * np.cos(angles), radii * np.sin(angles)


SINGLE, DOUBLE = Precision("float32", 24), Precision("float64", 53)


def words(generator: Generator, count: int, is_wide: bool) -> Array:
    return generator._stream.read(count, _joined, 2) if is_wide else generator._stream.read(count, _as_they_are)


def uniforms(generator: Generator, count: int, precision: Precision) -> Array:
    return generator._stream.read(count, precision.fractions, precision.width)


def permutation(generator: Generator, count: int) -> Array:
    """The Fisher-Yates shuffle."""
    order = list(range(count))
    for position, word in enumerate(words(generator, max(count - 1, 0), False).tolist()):
        other = position + word % (count - position)
        order[position], order[other] = order[other], order[position]
    return np.array(order, np.int64)


def normals_in_pairs(generator: Generator, count: int) -> Array:
    """The Box-Muller method on neighboring fractions. A normal that is left over is kept for next time."""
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
    """The same method on blocks of 16, pairing fractions 8 apart. If some are left over, the last 16 are drawn anew."""
    if precision is SINGLE and count + 16 <= SHORT:
        length, places = _places_among_points(count, skips_remainder)
        return generator._stream.read(length, _points).take(places)
    length, firsts, lasts = _blocks(count, skips_remainder)
    fractions = uniforms(generator, length, precision)
    return _in_order(count, length, firsts, lasts, *precision.box_muller(fractions[firsts], fractions[lasts]))


@functools.lru_cache(maxsize=4)  # Its arrays are half as long as the draw.
def _blocks(count: int, skips_remainder: bool) -> tuple[int, Array, Array]:
    """How many fractions to draw, and the positions of the first 8 of each block and of the last 8."""
    whole = count - count % 16
    length = count if whole == count else (whole if skips_remainder else count) + 16
    starts = np.arange(0, whole if whole == count else whole + 16, 16)
    starts[-1] = length - 16
    firsts = (starts[:, None] + np.arange(8)).ravel()
    return length, firsts, firsts + 8


def _in_order(count: int, length: int, firsts: Array, lasts: Array, xs: Array, ys: Array) -> Array:
    """Each point's coordinates take the places of its two fractions. An extra block then moves back to fit."""
    values = np.empty(length, xs.dtype)
    values[firsts], values[lasts] = xs, ys
    values[count - 16 : count] = values[-16:]
    return values[:count]


def _points(words: Array) -> Array:
    """A row (x, y) for every word, since in a batch that is fetched ahead a block may start at any of them."""
    fractions = SINGLE.fractions(words)
    return np.stack(SINGLE.box_muller(fractions[:-8], fractions[8:]), 1)


@functools.cache
def _places_among_points(count: int, skips_remainder: bool) -> tuple[int, Array]:
    """How many words to draw, and where each normal is in their flattened `_points`."""
    length, firsts, lasts = _blocks(count, skips_remainder)
    return length, _in_order(count, length, firsts, lasts, 2 * firsts, 2 * firsts + 1)
