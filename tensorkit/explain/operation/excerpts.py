"""Which indices of each tensor are drawn, when there are too many to draw them all."""

import math
from collections.abc import Sequence

import numpy as np

from ..inspect.footprints import Index
from ..inspect.operands import Numbers

MOST_CELLS = 640  # In one picture.
MOST_CELLS_OF_AN_EXCERPT = 200  # Once something is left out anyway, a smaller picture is easier to read.
LONGEST_AXIS, LONGEST_ROW, MOST_MATRICES = 16, 64, 16
CORNER = 6

Kept = tuple[Index, ...]  # For each axis, the indices that are drawn.


def kept_indices(shapes: Sequence[Index], most: int = MOST_CELLS) -> list[Kept]:
    counts = [_counts(shape) for shape in shapes]
    if sum(map(math.prod, counts)) > most or counts != [list(shape) for shape in shapes]:
        while sum(map(math.prod, counts)) > min(most, MOST_CELLS_OF_AN_EXCERPT):
            _shrink(max(counts, key=math.prod))
    return [tuple(map(_ends, shape, each)) for shape, each in zip(shapes, counts, strict=True)]


def kept_where_used(kept: Kept, is_used: Numbers) -> Kept:
    """Along an axis that is cut short, prefer the indices in use if they are few, such as an embedding's rows."""
    chosen = []
    for dim, indices in enumerate(kept):
        used = np.flatnonzero(is_used.any(axis=tuple(other for other in range(is_used.ndim) if other != dim)))
        is_better = len(indices) < is_used.shape[dim] and 0 < len(used) <= 2 * len(indices)
        chosen.append(tuple(used.tolist()) if is_better and len(used) < is_used.shape[dim] else indices)
    return tuple(chosen)


def _counts(shape: Index) -> list[int]:
    is_few_rows = math.prod(shape) <= 2 * LONGEST_ROW
    longest = [LONGEST_ROW if is_few_rows and dim == len(shape) - 1 else LONGEST_AXIS for dim in range(len(shape))]
    counts = [size if size <= most else CORNER for size, most in zip(shape, longest, strict=True)]
    while 0 not in counts and math.prod(counts[:-2]) > MOST_MATRICES:
        _shrink(counts)
    return counts


def _shrink(counts: list[int]) -> None:
    """Draw fewer matrices before drawing less of each, since a window or a row is best seen whole."""
    leading = counts[:-2]
    has_many_matrices = math.prod(leading) > 2
    choices = leading if has_many_matrices else counts
    counts[choices.index(max(choices))] -= 1


def _ends(size: int, count: int) -> Index:
    """The first few indices and the last."""
    return tuple(range(count)) if count in (size, 1) else (*range(count - 1), size - 1)
