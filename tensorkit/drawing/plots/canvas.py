"""A white image to draw lines and words on."""

import functools
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..heat_maps import png

Floats: TypeAlias = NDArray[np.float64]

LETTER_WIDTH, LETTER_HEIGHT = 8, 17
INKS = ("1f2328", "dddddd", "0072b2", "e06c0b", "009e73", "cc79a7", "56b4e9", "e69f00", "7a5cc7", "999999")
DARK, PALE, FIRST_HUE = 0, 1, 2
SHADES = 16  # Of each ink, from white on, for smooth edges.
STEP = 0.25  # Pixels between the dots that make a line.


@functools.cache
def _letters() -> dict[str, Floats]:
    """How much of each pixel a letter covers. These are pictures of DejaVu Sans Mono, from docs/images/letters.py."""
    with np.load(Path(__file__).with_name("letters.npz")) as stored:
        return dict(zip(map(chr, stored["codes"]), stored["shapes"] / 255, strict=True))


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._colors = np.zeros((height, width), np.int64)  # Each is ink * SHADES + shade.

    def text(self, words: str, x: float, y: float, align: float = 0, is_upright: bool = True) -> None:
        """`y` is the middle of the line. `align` is 0 if `x` is its left end, 0.5 its middle, and 1 its right end."""
        if not words:
            return
        cover = np.hstack([_letters().get(letter, _letters()["?"]) for letter in words])
        cover = cover if is_upright else np.rot90(cover)
        rows, columns = np.indices(cover.shape, dtype=np.int64)
        self._paint(columns + round(x - align * cover.shape[1]), rows + round(y - cover.shape[0] / 2), cover, DARK)

    def rule(self, left: float, top: float, right: float, bottom: float, ink: int) -> None:
        """A thin line that runs straight across or down."""
        self._colors[round(top) : round(bottom) + 1, round(left) : round(right) + 1] = ink * SHADES + SHADES - 1

    def line(self, xs: ArrayLike, ys: ArrayLike, ink: int, width: float = 1, is_dashed: bool = False) -> None:
        distances = np.concatenate([[0], np.hypot(np.diff(xs), np.diff(ys)).cumsum()])
        along = np.arange(0, distances[-1] + STEP, STEP)
        if is_dashed:
            along = along[along % 12 < 7]
        self.dots(np.interp(along, distances, np.asarray(xs)), np.interp(along, distances, np.asarray(ys)), ink, width)

    def dots(self, xs: Floats, ys: Floats, ink: int, width: float) -> None:
        reach = int(width / 2) + 1
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1, 1)
        columns, rows = np.rint(xs).astype(np.int64) + across, np.rint(ys).astype(np.int64) + down
        self._paint(columns, rows, (width / 2 + 0.5 - np.hypot(columns - xs, rows - ys)).clip(0, 1), ink)

    def _paint(self, columns: NDArray[np.int64], rows: NDArray[np.int64], cover: Floats, ink: int) -> None:
        height, width = self._colors.shape
        inside = (cover > 0) & (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        pixels, shades = (rows[inside], columns[inside]), np.rint(cover[inside] * (SHADES - 1)).astype(np.int64)
        strong = shades > SHADES // 4  # A faint edge does not erase another line.
        shows = strong | (self._colors[pixels] % SHADES == 0)
        pixels = pixels[0][shows], pixels[1][shows]
        self._colors[pixels] = np.where(self._colors[pixels] // SHADES == ink, self._colors[pixels], 0)
        np.maximum.at(self._colors, pixels, ink * SHADES + shades[shows])  # Many dots cover one pixel.

    def to_png(self) -> bytes:
        inks = np.frombuffer(bytes.fromhex("".join(INKS)), np.uint8).reshape(-1, 1, 3)
        palette = 255 - (255 - inks) * np.linspace(0, 1, SHADES)[:, None]
        transparent = bytes(3)  # `png` keeps the first color for that.
        return png((self._colors + 1).astype(np.uint8), transparent + palette.astype(np.uint8).tobytes())
