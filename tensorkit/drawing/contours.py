"""Contour lines, by marching squares."""

import numpy as np
from numpy.typing import NDArray

from .svg import Markup, tag

CORNERS = ((0, 0), (0, 1), (1, 1), (1, 0))  # Of one square, clockwise, as (row, column).
LEVELS = 9


def contours(heights: NDArray[np.float64], side: float) -> Markup:
    """`heights` is a grid whose points are `side` pixels apart. The levels are closer together near the lowest."""
    finite = heights[np.isfinite(heights)]
    if not finite.size:
        return Markup("")
    levels = finite.min() + np.ptp(finite) * np.linspace(0.04, 0.92, LEVELS) ** 2
    lines = "".join(_contour(heights - level, side) for level in levels)
    return tag("path", style="shaft hue7", opacity=0.5, d=lines)


def _contour(heights: NDArray[np.float64], side: float) -> str:
    """A short line through each square that has corners on both sides of 0."""
    squares = np.lib.stride_tricks.sliding_window_view(heights, (2, 2))
    is_crossed = (squares.min(axis=(2, 3)) <= 0) & (squares.max(axis=(2, 3)) > 0)
    lines = []
    for i, j in np.argwhere(is_crossed & np.isfinite(squares).all(axis=(2, 3))):
        for count, (down, across) in enumerate(_crossings(squares[i, j])):
            lines.append(f"{'L' if count % 2 else 'M'}{(j + across) * side:.1f} {(i + down) * side:.1f}")
    return "".join(lines)


def _crossings(square: NDArray[np.float64]) -> list[tuple[float, float]]:
    points = []
    for start, end in zip(CORNERS, CORNERS[1:] + CORNERS[:1], strict=True):
        if (square[start] > 0) != (square[end] > 0):
            share = square[start] / (square[start] - square[end])
            points.append((start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])))
    return points
