"""What is kept of a tensor's values: statistics of all of them, and a few small matrices to draw."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

MOST_ROWS, MOST_COLUMNS, MOST_MATRICES = 32, 64, 4
CHUNK = 1 << 15  # Elements. Working on so many at a time needs no second copy of a big tensor.


@dataclass(frozen=True)
class Numbers:
    """The first four are of the finite elements, and nan if there are none."""

    mean: float
    std: float  # As `tensor.std()` gives it.
    low: float
    high: float
    zeros: int
    nans: int
    infinities: int
    matrices: np.ndarray[Any, Any]  # Three axes: which matrix, its rows and its columns.
    index: str  # The index that picks them out of the tensor, such as "[0, :4, :, ::2]".
    drawn_dims: tuple[int, ...]  # The tensor's axes that run down and across a matrix.


def read_numbers(tensor: Any) -> Numbers | None:
    """None if it has no real numbers that can be read."""
    if tensor.is_meta or tensor.is_complex() or not tensor.numel():
        return None
    try:
        tensor = tensor.detach().cpu()
        array = np.from_dlpack(tensor.float() if "bfloat" in str(tensor.dtype) else tensor)
    except (RuntimeError, TypeError, BufferError, NotImplementedError):  # It is sparse, or under vmap.
        return None
    with np.errstate(all="ignore"):
        return Numbers(*_statistics(array), *_matrices(array))


def _statistics(array: np.ndarray[Any, Any]) -> tuple[float, float, float, float, int, int, int]:
    flat = array.ravel(order="K")
    count = zeros = nans = 0
    mean, squares, low, high = 0.0, 0.0, math.inf, -math.inf
    for start in range(0, flat.size, CHUNK):
        chunk = flat[start : start + CHUNK].astype(np.float64)
        zeros += int(np.count_nonzero(chunk == 0))
        if not math.isfinite(total := chunk.sum()):
            nans += int(np.count_nonzero(np.isnan(chunk)))
            chunk = chunk[np.isfinite(chunk)]
            total = chunk.sum()
        if chunk.size:
            low, high = min(low, chunk.min()), max(high, chunk.max())
            # Chan's formula joins the chunks' sums of squared deviations.
            shift, share = total / chunk.size - mean, chunk.size / (count + chunk.size)
            chunk -= total / chunk.size
            squares += chunk @ chunk + shift**2 * count * share
            mean, count = mean + shift * share, count + chunk.size
    if not count:
        mean = low = high = math.nan
    std = math.sqrt(squares / (count - 1)) if count > 1 else math.nan
    return float(mean), std, float(low), float(high), zeros, nans, flat.size - count - nans


def _matrices(array: np.ndarray[Any, Any]) -> tuple[np.ndarray[Any, Any], str, tuple[int, ...]]:
    """The last two axes that are longer than 1. Squarish matrices leave room for a few more channels or heads."""
    long_dims = [dim for dim, size in enumerate(array.shape) if size > 1]
    drawn = long_dims[-2:]
    index: list[int | slice] = [0] * array.ndim
    for dim, most in zip(reversed(drawn), (MOST_COLUMNS, MOST_ROWS), strict=False):
        index[dim] = slice(None, None, math.ceil(array.shape[dim] / most))
    if len(long_dims) > 2 and array.shape[drawn[1]] <= 1.5 * array.shape[drawn[0]]:
        index[drawn[1]] = slice(None, None, math.ceil(array.shape[drawn[1]] / MOST_ROWS))
        index[long_dims[-3]] = slice(MOST_MATRICES if array.shape[long_dims[-3]] > MOST_MATRICES else None)
    picked = np.array(array[tuple(index)], np.float64 if array.dtype.itemsize > 4 else np.float32, ndmin=3)
    is_whole = picked.size == array.size
    return picked, "" if is_whole else f"[{', '.join(map(index_text, index))}]", tuple(drawn)


def index_text(index: object) -> str:
    if not isinstance(index, slice):
        return "..." if index is ... else str(index)
    start, stop, step = ("" if each is None else each for each in (index.start, index.stop, index.step))
    return f"{start}:{stop}" if str(step) in ("", "1") else f"{start}:{stop}:{step}"
