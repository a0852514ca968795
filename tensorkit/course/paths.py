"""The paths that optimizers take over a loss of two parameters."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..drawing.contours import contours
from ..drawing.still import Frame
from ..drawing.svg import Box, Markup, column, flow, place, row, tag, text
from ..explain.inspect.footprints import is_array
from ..explain.wording import counted, kind_of
from .pictures import Drawing

COLUMNS, ROWS, SIDE = 60, 30, 10  # The loss is computed at the corners of this grid of squares.
MOST_POINTS = 1000
MOST_PATHS = 6
FARTHEST = 20  # Times the start's distance from 0. A path that diverges is cut off there.


def show_paths(loss: Callable[[Any], Any], /, **paths: Any) -> Drawing:
    """Draw each path, of shape (points, 2), over the contours of `loss`, which takes one point.

    >>> show_paths(lambda w: (w**2).sum(), halving=np.array([[4.0, 2.0], [2.0, 1.0], [1.0, 0.5]]))
    halving: loss 1.2 after 2 steps
    """
    if not callable(loss):
        raise TypeError(f"The first argument is the loss, as a function of one point. It is {kind_of(loss)}.")
    if not 1 <= len(paths) <= MOST_PATHS:
        raise ValueError(f"Give from 1 to {MOST_PATHS} paths, each with a name, as in show_paths(loss, sgd=path).")
    points = {name: _points(path, name) for name, path in paths.items()}
    like = next(iter(paths.values()))

    def loss_at(point: NDArray[np.float64]) -> float:
        return float(loss(point if isinstance(like, np.ndarray) else like.new_tensor(point.tolist())).item())

    shown = [_before_diverging(each) for each in points.values()]
    corner, step = _window(np.concatenate(shown))
    grid = corner + np.stack(np.meshgrid(np.arange(COLUMNS + 1.0), -np.arange(ROWS + 1.0)), axis=-1) * step
    lines = [_line((each - corner) / step * (SIDE, -SIDE), f"hue{i}") for i, each in enumerate(shown)]
    area = Box(COLUMNS * SIDE, ROWS * SIDE).overlaid(contours(np.apply_along_axis(loss_at, 2, grid), SIDE), *lines)

    captions = []
    for (name, whole), part in zip(points.items(), shown, strict=True):
        cut = f", of which {len(part) - 1} drawn" if len(part) < len(whole) else ""
        captions.append(f"{name}: loss {loss_at(whole[-1]):.2g} after {counted(len(whole) - 1, 'step')}{cut}")
    legend = flow([_key(caption, f"hue{i}") for i, caption in enumerate(captions)], gap=20, leading=4)
    sentence = "Each gray contour joins points of equal loss. A path starts at its ring, and has a dot for each step."
    return Drawing(Frame(column([legend, _with_axes(area, corner, step)], gap=10), sentence), "; ".join(captions))


def _points(path: Any, name: str) -> NDArray[np.float64]:
    if not is_array(path):
        raise TypeError(f"{name} is {kind_of(path)}, not a tensor or an array. Join a list with torch.stack.")
    if path.ndim != 2 or path.shape[1] != 2 or not 1 <= len(path) <= MOST_POINTS:
        raise ValueError(f"{name} has shape {tuple(path.shape)}, but a path has 1 to {MOST_POINTS} rows of 2 numbers.")
    points = np.array(path.tolist(), dtype=np.float64)
    if not np.isfinite(points[0]).all():
        raise ValueError(f"{name} starts at {points[0].tolist()}, which cannot be drawn.")
    return points


def _before_diverging(points: NDArray[np.float64]) -> NDArray[np.float64]:
    is_near = np.abs(points).max(axis=1) <= FARTHEST * max(np.abs(points[0]).max(), 1)
    return points[np.logical_and.accumulate(is_near)]


def _window(points: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """The top left corner, and one square's side. Both axes have the same scale, so that directions are true."""
    low, high = points.min(axis=0), points.max(axis=0)
    least = ((high - low) / (COLUMNS - 12, ROWS - 8)).max() or 0.1
    power = 10.0 ** math.floor(math.log10(least))
    step = next(digit * power for digit in (1, 1.5, 2, 3, 5, 10) if digit * power >= least)
    middle = np.rint((low + high) / 2 / step)
    return (middle + np.array([-COLUMNS, ROWS]) / 2) * step, step


def _line(pixels: NDArray[np.float64], hue: str) -> Markup:
    places = np.rint(pixels).astype(np.int64).tolist()  # Finer digits differ from one library to another.
    line = tag("path", style="shaft", d="M" + "L".join(f"{x} {y}" for x, y in places))
    ring = tag("circle", style="shaft", cx=places[0][0], cy=places[0][1], r=6)
    return tag("g", line, ring, *(tag("circle", style="solid", cx=x, cy=y, r=2.5) for x, y in places[1:]), style=hue)


def _key(caption: str, hue: str) -> Box:
    return row([Box(10, 10, tag("circle", style=f"solid {hue}", cx=5, cy=5, r=5)), text(caption)], gap=6, align=0.5)


def _with_axes(area: Box, corner: NDArray[np.float64], step: float) -> Box:
    left = 56.0
    pieces = [(area.overlaid(tag("rect", style="panel", width=area.width, height=area.height)), left, 20.0)]
    first, top = np.rint(corner / step).astype(np.int64).tolist()
    for j in range(-first % 10, COLUMNS + 1, 10):
        label = text(f"{(first + j) * step:g}", "small", "muted")
        pieces.append((label, left + j * SIDE - label.width / 2, area.height + 24))
    for i in range(top % 10, ROWS + 1, 10):
        label = text(f"{(top - i) * step:g}", "small", "muted")
        pieces.append((label, left - 6 - label.width, 13 + i * SIDE))
    names = [(text("w[1]", "small"), left, 0.0), (text("w[0]", "small"), left + area.width - 28, area.height + 38)]
    return place([*pieces, *names])
