"""Named series of numbers, plotted against 1, 2, 3 and so on."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .canvas import DARK, FIRST_HUE, INKS, LETTER_HEIGHT, LETTER_WIDTH, PALE, Canvas, Floats

WIDTH = 400  # A wider one would shrink in a narrow window.
HEIGHT = 210  # Of the axes.
RIGHT = WIDTH - 24
LARGEST = 1e300
MOST_MARKED = 40
MOST_STRETCHES = 150


@dataclass(frozen=True)
class Axis:
    """Maps the numbers from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: int
    end: int

    def pixel(self, values: Floats) -> Floats:
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)


def line_plot(series: Mapping[str, Sequence[float]], length: int, title: str, x_label: str, y_label: str) -> bytes:
    """There is room for `length` numbers, which shows the progress. An infinity or a nan leaves a gap."""
    lines = {name: np.array(values, dtype=np.float64) for name, values in series.items()}
    length = max([length, *map(len, lines.values())])
    low, high = _limits(np.concatenate([[0], *lines.values()]))
    y_ticks = _ticks(low, high, 6)
    headings = [line for part in title.splitlines() for line in textwrap.wrap(part, WIDTH // LETTER_WIDTH - 2)]
    top = 10 + LETTER_HEIGHT * len(headings)
    left = 34 + LETTER_WIDTH * max(len(f"{tick:g}") for tick in y_ticks)
    x, y = Axis(0, length * 1.03, left, RIGHT), Axis(low, high, top + HEIGHT, top)
    legend = _legend(list(lines)) if len(lines) > 1 else []
    canvas = Canvas(WIDTH, y.start + 46 + max((row + 1 for _, row in legend), default=0) * LETTER_HEIGHT)

    for row, heading in enumerate(headings):
        canvas.text(heading, WIDTH / 2, 12 + row * LETTER_HEIGHT, align=0.5)
    _draw_axes(canvas, x, y, _ticks(0, length, min(length, 6 if length < 10_000 else 3)), y_ticks)
    canvas.text(x_label, (left + RIGHT) / 2, y.start + 33, align=0.5)
    canvas.text(y_label, 4, top + HEIGHT / 2, is_upright=False)
    for position, (name, values) in enumerate(lines.items()):
        ink, is_dashed = FIRST_HUE + position % (len(INKS) - FIRST_HUE), position % 2 == 1
        for places, heights in _finite_runs(values):
            xs, ys = x.pixel(places), y.pixel(heights)
            canvas.line(xs, ys, ink, 2, is_dashed)
            if length <= MOST_MARKED or len(xs) == 1:
                canvas.dots(xs, ys, ink, 5)
        if legend:
            start, row = legend[position]
            middle = y.start + 50 + row * LETTER_HEIGHT
            canvas.line([start, start + 19], [middle, middle], ink, 2, is_dashed)
            canvas.text(name, start + 26, middle)
    return canvas.to_png()


def _draw_axes(canvas: Canvas, x: Axis, y: Axis, x_ticks: Floats, y_ticks: Floats) -> None:
    for tick, place in zip(x_ticks, np.rint(x.pixel(x_ticks)), strict=True):
        canvas.rule(place, y.end, place, y.start, PALE)
        canvas.text(f"{tick:.0f}", place, y.start + 13, align=0.5)
    for tick, place in zip(y_ticks, np.rint(y.pixel(y_ticks)), strict=True):
        canvas.rule(x.start, place, x.end, place, PALE)
        canvas.text(f"{tick:g}", x.start - 6, place, align=1)
    canvas.rule(x.start, y.end, x.start, y.start, DARK)
    canvas.rule(x.start, y.start, x.end, y.start, DARK)


def _limits(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)].clip(-LARGEST, LARGEST)
    low, high = float(finite.min()), float(finite.max())
    if high - low < 1 / LARGEST:
        high = low + 1
    margin = (high - low) / 25
    return low - margin, high + margin


def _ticks(low: float, high: float, most: int) -> Floats:
    """The multiples of 1, 2 or 5 times a power of ten that cut the range into at most so many parts."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power * most >= high - low)
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=np.float64) * step


def _finite_runs(values: Floats) -> list[tuple[Floats, Floats]]:
    """The places and heights of each unbroken part of the line."""
    places = _telling_places(values)
    runs = np.split(places, np.flatnonzero(~np.isfinite(values[places])))
    finite = [run[np.isfinite(values[run])] for run in runs]
    return [((run + 1).astype(np.float64), values[run].clip(-LARGEST, LARGEST)) for run in finite if len(run)]


def _telling_places(values: Floats) -> NDArray[np.int64]:
    """Of more numbers than there are pixels, the lowest and highest of each stretch show all that can be seen."""
    places = np.arange(len(values), dtype=np.int64)
    if len(values) <= 2 * MOST_STRETCHES:
        return places
    kept = [places[0], places[-1]]
    for stretch in np.array_split(places, MOST_STRETCHES):
        finite = stretch[np.isfinite(values[stretch])]
        kept += [finite[values[finite].argmin()], finite[values[finite].argmax()]] if len(finite) else [stretch[0]]
    return np.unique(kept)


def _legend(names: list[str]) -> list[tuple[int, int]]:
    """Where each name's entry starts, and in which row."""
    places: list[tuple[int, int]] = []
    start, row = 50, 0
    for name in names:
        width = 44 + LETTER_WIDTH * len(name)
        if places and start + width > WIDTH:
            start, row = 50, row + 1
        places.append((start, row))
        start += width
    return places
