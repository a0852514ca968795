"""PyTorch's ways to turn a generator's 32-bit words into other distributions. Each gives a flat NumPy array."""

from __future__ import annotations

import cmath
import math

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
        self.unit, self.one, self.minus_two, self.tau = (np.array(each, name) for each in (2**-digits, 1, -2, math.tau))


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
    spare = generator._spare_normal
    pairs = (count + 1) // 2 if spare is None else count // 2
    values = _points(uniforms(generator, 2 * pairs, DOUBLE)).view(DOUBLE.dtype)
    if spare is not None:
        values = np.concatenate(((spare,), values))
    generator._spare_normal = values.item(count) if len(values) > count else None
    return values[:count]


def _points(fractions: Array) -> Array:
    """A point of the plane for each two fractions. A complex number holds its two coordinates side by side."""
    if len(fractions) > 16:
        return np.sqrt(-2 * np.log1p(-fractions[1::2])) * np.exp(1j * math.tau * fractions[::2])
    few = fractions.tolist()  # Python is done with these before NumPy has started.
    points = [cmath.rect(math.sqrt(-2 * math.log1p(-few[at + 1])), math.tau * few[at]) for at in range(0, len(few), 2)]
    return np.array(points, complex)


def normals_in_blocks(generator: Generator, count: int, precision: Precision, skips_remainder: bool) -> Array:
    """The same method on 16 at a time. If some are left over, the last 16 are drawn afresh."""
    whole = count - count % 16
    if whole == count:
        return _box_muller(words(generator, count, precision.is_wide), precision)
    drawn = words(generator, (whole if skips_remainder else count) + 16, precision.is_wide)
    drawn[whole : whole + 16] = drawn[-16:]
    values = _box_muller(drawn[: whole + 16], precision)
    values[count - 16 : count] = values[whole:]
    return values[:count]


def _box_muller(drawn: Array, precision: Precision) -> Array:
    """Of each 16 words, the first 8 choose radii and become cosines, and the last 8 choose angles and become sines."""
    halves = (drawn & precision.mask).reshape(-1, 2, 8).swapaxes(0, 1).astype(precision.dtype, "C") * precision.unit
    first, last = halves[0], halves[1]
    radii, angles = np.sqrt(precision.minus_two * np.log(precision.one - first)), precision.tau * last
    np.multiply(radii, np.cos(angles), first)
    np.multiply(radii, np.sin(angles), last)
    return halves.swapaxes(0, 1).ravel()
