"""Making a big matrix smaller, with one number for each block."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Summary: TypeAlias = Literal["extreme", "mean"]  # The extreme is the number farthest from 0.


def reduced(
    numbers: NDArray[Any], is_masked: NDArray[np.bool_], block: tuple[int, int], summary: Summary = "extreme"
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The summary of each block's unmasked numbers, and whether it has none. The last blocks may be smaller."""
    rows = np.arange(0, numbers.shape[0], block[0], dtype=np.intp)
    columns = np.arange(0, numbers.shape[1], block[1], dtype=np.intp)

    def by_block(combine: np.ufunc, array: NDArray[Any], dtype: type | None = None) -> NDArray[Any]:
        lines = [combine.reduce(array[start : start + block[0]], axis=0, dtype=dtype) for start in rows]
        return combine.reduceat(np.array(lines), columns, axis=1)

    is_empty = by_block(np.logical_and, is_masked)
    shown = np.where(is_masked, 0, numbers) if is_masked.any() else numbers
    if summary == "mean":
        return by_block(np.add, shown, np.float64) / by_block(np.add, ~is_masked, np.int32), is_empty
    lows, highs = by_block(np.minimum, shown), by_block(np.maximum, shown)
    return np.where(-lows > highs, lows, highs), is_empty
