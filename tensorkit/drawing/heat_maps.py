"""A matrix as a heat map: a PNG with one pixel for each cell, which costs less than a byte a number.

The cells are opaque, so a color means the same in both themes. Masked cells are holes that show hatching.
"""

import base64
import math
import struct
import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..explain.inspect.blocks import Summary, reduced
from .svg import Box, Markup, row, tag, text

Codes: TypeAlias = NDArray[np.uint8]  # For each cell, its place in the palette.

# Both differ in lightness or along the blue-orange axis, which color-blind readers see. The first follows viridis.
SEQUENTIAL = ("440154", "443983", "31688e", "21918c", "35b779", "90d743", "fde725")
DIVERGING = ("17539c", "4a90c9", "a9cde6", "f1f1ef", "f8c583", "e58a26", "a85206")

MASKED, NAN, INFINITY, MINUS_INFINITY, FIRST_LEVEL = range(5)
LEVELS = 61  # Odd, so that zero has a color of its own in the middle of a diverging scale.
SPECIAL_COLORS = ("000000", "ff2bc2", "d7191c", "000000")
MARKS = {NAN: "m-2-2l4 4m0-4l-4 4", INFINITY: "m-2.5 0h5m-2.5-2.5v5", MINUS_INFINITY: "m-2.5 0h5"}
MOST_MARKS = 256
MOST_CELLS = 64  # Along each axis.
HATCH_GAP = 6


@dataclass(frozen=True)
class Scale:
    """The numbers at the two ends of the colors. A number beyond an end gets the color of that end."""

    low: float
    high: float
    is_diverging: bool = False


def scale_of(*arrays: ArrayLike) -> Scale:
    """One scale for the finite numbers of all these arrays. It includes zero, and diverges if any is negative."""
    low = high = 0.0
    for array in arrays:
        values = _floats(array)
        is_finite = np.isfinite(values)
        low = float(values.min(initial=low, where=is_finite))
        high = float(values.max(initial=high, where=is_finite))
    if low < 0:
        return Scale(-max(-low, high), max(-low, high), is_diverging=True)
    return Scale(0.0, high or 1.0)


def heat_map(
    values: ArrayLike,
    scale: Scale,
    width: float,
    height: float,
    *,
    masked: ArrayLike | None = None,
    most: int = MOST_CELLS,
    summary: Summary = "extreme",
) -> Box:
    """Draw a matrix, or a vector as one row. With more than `most` rows or columns, show `reduction_note` too."""
    codes = color_codes(values, scale, masked=masked, most=most, summary=summary)
    return _painted(codes, scale, width, height)


def color_codes(
    values: ArrayLike,
    scale: Scale,
    *,
    masked: ArrayLike | None = None,
    most: int = MOST_CELLS,
    summary: Summary = "extreme",
) -> Codes:
    """Choose each cell's color. A block of numbers is masked only if all are, and shows any nan or inf in it."""
    numbers = np.atleast_2d(_floats(values))
    if numbers.ndim > 2:
        raise ValueError(f"A heat map shows a vector or a matrix, but the shape is {numbers.shape}.")
    is_masked = np.broadcast_to(np.asarray(False if masked is None else masked, dtype=np.bool_), numbers.shape)
    with np.errstate(all="ignore"):
        if numbers.size and max(numbers.shape) > most:
            numbers, is_masked = reduced(numbers, is_masked, block_shape(numbers.shape, most), summary)
        # Halved, since the distance between the ends may be more than a float can hold.
        shares = (numbers.astype(np.float64) / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2 or 1.0)
        codes: Codes = (shares.clip(0, 1) * (LEVELS - 1) + FIRST_LEVEL + 0.5).astype(np.uint8)
    if not np.isfinite(numbers).all():
        codes[np.isnan(numbers)] = NAN
        codes[numbers == np.inf] = INFINITY
        codes[numbers == -np.inf] = MINUS_INFINITY
    codes[is_masked] = MASKED
    return codes


def block_shape(shape: tuple[int, ...], most: int = MOST_CELLS) -> tuple[int, int]:
    """How many rows and columns of a matrix of this shape each cell stands for. The last blocks may be smaller."""
    rows, columns = (1, 1, *shape)[-2:]
    return max(1, math.ceil(rows / most)), max(1, math.ceil(columns / most))


def reduction_note(shape: tuple[int, ...], most: int = MOST_CELLS, summary: Summary = "extreme") -> str:
    """What a reader must know if `heat_map` reduced a matrix of this shape, or "" if it did not."""
    down, across = block_shape(shape, most)
    if down == across == 1:
        return ""
    shown = "mean" if summary == "mean" else "value farthest from 0"
    return f"Each cell shows the {shown} in a block of up to {down} × {across}."


def legend(
    scale: Scale, *arrays: ArrayLike, masked: bool = False, masked_name: str = "masked", width: float = 96
) -> Box:
    """The colors between the scale's ends, and a key to each of nan, inf and -inf that is in `arrays`."""
    ramp = np.arange(FIRST_LEVEL, FIRST_LEVEL + LEVELS, dtype=np.uint8)[None]
    ends = text(f"{scale.low:.3g}", "small"), text(f"{scale.high:.3g}", "small")
    parts = [row([ends[0], _painted(ramp, scale, width, 10), ends[1]], gap=5, align=0.5)]
    names = (masked_name, "nan", "inf", "-inf")
    specials = [MASKED] if masked else []
    for code, is_special in ((NAN, np.isnan), (INFINITY, np.isposinf), (MINUS_INFINITY, np.isneginf)):
        if any(is_special(_floats(array)).any() for array in arrays):
            specials.append(code)
    for code in specials:
        swatch = _painted(np.full((1, 1), code, np.uint8), scale, 12, 12)
        parts.append(row([swatch, text(names[code], "small")], gap=5, align=0.5))
    return row(parts, gap=14, align=0.5)


def ink(code: int, scale: Scale) -> str:
    """The style for text that is written over a cell with this color code."""
    if code == MASKED:
        return "muted"
    red, green, blue = palette(scale.is_diverging)[3 * code : 3 * code + 3]
    return "on-light" if 0.3 * red + 0.59 * green + 0.11 * blue > 125 else "on-dark"


@cache
def palette(is_diverging: bool) -> bytes:
    """Red, green and blue for each color code."""
    stops = np.array([list(bytes.fromhex(stop)) for stop in (DIVERGING if is_diverging else SEQUENTIAL)])
    positions = np.linspace(0, len(stops) - 1, LEVELS)
    channels = [np.interp(positions, range(len(stops)), channel) for channel in stops.T]
    return bytes.fromhex("".join(SPECIAL_COLORS)) + np.stack(channels, axis=1).round().astype(np.uint8).tobytes()


def _floats(array: ArrayLike) -> NDArray[Any]:
    values = np.asarray(array)
    if values.dtype.kind == "c":
        raise TypeError("A heat map shows real numbers, but these are complex.")
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)


def _painted(codes: Codes, scale: Scale, width: float, height: float) -> Box:
    layers = []
    if codes.size:
        layers.append(image(codes, scale, width, height))
    if (codes == MASKED).any():
        layers.insert(0, hatching(width, height))
    if outline := marks(codes, width, height):
        layers.append(tag("path", style="heat-mark", d=outline))
    edge = tag("rect", style="heat-edge", width=width, height=height)
    return Box(width, height, tag("g", *layers, edge, style="heat"))


def image(codes: Codes, scale: Scale, width: float, height: float) -> Markup:
    """The colored cells alone. They are sharp inside a group with the style "heat"."""
    source = "data:image/png;base64," + base64.b64encode(png(codes, palette(scale.is_diverging))).decode()
    return tag("image", width=width, height=height, preserveAspectRatio="none", href=source)


def hatching(width: float, height: float) -> Markup:
    """Diagonal lines over a rectangle. A <pattern> would need an id, which pictures on one page would share."""
    lines = []
    for reach in range(HATCH_GAP, math.ceil(width + height), HATCH_GAP):
        start, end = min(reach, width), min(reach, height)
        lines.append(f"M{start:.4g} {reach - start:.4g} {reach - end:.4g} {end:.4g}")
    return tag("path", style="heat-hatch", d="".join(lines))


def marks(codes: Codes, width: float, height: float) -> str:
    """A path with a cross on nan, a plus on inf and a minus on -inf, so that more than color tells them apart."""
    is_marked = (codes > MASKED) & (codes < FIRST_LEVEL)
    if not 0 < np.count_nonzero(is_marked) <= MOST_MARKS:
        return ""
    across, down = width / codes.shape[1], height / codes.shape[0]
    if min(across, down) < 6:
        return ""
    cells = np.argwhere(is_marked)
    return "".join(f"M{(j + 0.5) * across:g} {(i + 0.5) * down:g}{MARKS[codes[i, j]]}" for i, j in cells)


def png(codes: Codes, colors: bytes) -> bytes:
    rows, columns = codes.shape
    lines = np.zeros((rows, 1 + columns), np.uint8)  # Each line starts with its filter, and 0 is none.
    lines[:, 1:] = codes
    # Unlike the usual strategy, this one gives the same bytes in zlib and zlib-ng, so a notebook's output is stable.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", columns, rows, 8, 3, 0, 0, 0),  # 8 bits a pixel, from a palette.
        b"PLTE": colors,
        b"tRNS": b"\0",  # The first color, MASKED, is transparent.
        b"IDAT": packer.compress(lines.tobytes()) + packer.flush(),
        b"IEND": b"",
    }
    parts = [b"\x89PNG\r\n\x1a\n"]
    for name, body in chunks.items():
        parts += [struct.pack(">I", len(body)), name, body, struct.pack(">I", zlib.crc32(name + body))]
    return b"".join(parts)
