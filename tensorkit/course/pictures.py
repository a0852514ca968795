"""Small images and tables, for the lessons. In an image, a value of 0 is black, and 1 is full brightness."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..drawing.heat_maps import heat_map, legend, scale_of
from ..drawing.still import Frame, image_html
from ..drawing.svg import Box, Markup, column, flow, place, row, tag, text
from ..explain.attention.tokens import visible
from ..explain.inspect.footprints import Array, is_array
from ..explain.wording import counted, kind_of

Pixels: TypeAlias = NDArray[np.float64]

MOST_PIXELS = 4096
MOST_CAPTIONED = 24
MOST_LABELS = 32
LIT = "#e06c0b"


@dataclass(frozen=True, repr=False)
class Drawing:
    """A still picture, which shows itself when it is a cell's last line."""

    frame: Frame
    description: str

    def __repr__(self) -> str:
        return self.description

    def _repr_html_(self) -> str:
        return image_html(self.frame, self.description)


def show_images(**images: Array) -> Drawing:
    """Draw each gray image, or each batch of them, under its name.

    >>> show_images(blank=np.zeros((2, 3)))
    blank, of shape (2, 3)
    """
    cards, descriptions = [], []
    for name, image in images.items():
        pixels = _pixels(image, name, axes=(2, 3))
        side = 20 if max(pixels.shape[-2:]) < 6 else 12
        planes = [_image(plane, side) for plane in (pixels if pixels.ndim == 3 else [pixels])]
        labels = [text(name, style="bold"), text(f"shape {pixels.shape}", style="muted")]
        cards.append(column([*labels, flow(planes, gap=6)], gap=4))
        descriptions.append(f"{name}, of shape {pixels.shape}")
    return Drawing(Frame(flow(cards, gap=28, leading=14)), "; ".join(descriptions))


def show_labelled(images: Array, labels: Array, guesses: Array | None = None) -> Drawing:
    """Draw the first images of a batch, each above its label and, if there are any, a model's guess.

    >>> show_labelled(np.zeros((2, 8, 8)), np.array([3, 7]), guesses=np.array([8, 7]))
    2 images: 3 read as 8, 7 read as 7
    """
    first = images[:MOST_CAPTIONED] if is_array(images) and images.ndim == 3 else images
    pixels = _pixels(first, "images", axes=(3,))
    truths = _one_each(labels, "labels", len(images))
    readings = truths if guesses is None else _one_each(guesses, "guesses", len(images))
    cards, captions = [], []
    for plane, truth, reading in zip(pixels, truths, readings, strict=False):
        guess = [] if guesses is None else [f"read as {reading}"]
        lines = [text(f"label {truth}"), *(text(words, style="bold" if reading != truth else "") for words in guess)]
        cards.append(column([_image(plane, 9), column(lines)], gap=4))
        captions.append(" ".join([str(truth), *guess]))
    count = counted(len(images), "image")
    if len(cards) < len(images):
        count = f"The first {len(cards)} of {count}"
    drawing = column([text(count, "prose"), flow(cards, gap=10, leading=14)], gap=8)
    return Drawing(Frame(drawing), ": ".join(filter(None, [count, ", ".join(captions)])))


def show_channels(image: Array) -> Drawing:
    """Draw the red, green and blue channels of an image of shape (3, rows, columns), and the colors that they make."""
    pixels = _pixels(image, "image", axes=(3,))
    if len(pixels) != 3:
        raise ValueError(f"A color image has 3 channels along its first axis, but the shape is {pixels.shape}.")
    planes = {f"[{i}] {name}": pixels[i] for i, name in enumerate(["red", "green", "blue"])} | {"together": pixels}
    cards = [column([text(name), _image(plane, 24)], gap=4) for name, plane in planes.items()]
    return Drawing(Frame(flow(cards, gap=24)), f"The three channels of an image of shape {pixels.shape}")


def show_axes(images: Array, index: tuple[int, int, int]) -> Drawing:
    """Draw a batch of gray images with its three axes, and mark the pixel at `index`."""
    pixels, side = _pixels(images, "images", axes=(3,)), 14
    if len(index) != 3 or not all(-size <= i < size for i, size in zip(index, pixels.shape, strict=True)):
        raise IndexError(f"{index} is not the index of a pixel: the shape is {pixels.shape}.")
    which, down, across = (i % size for i, size in zip(index, pixels.shape, strict=True))
    planes = [_image(plane, side) for plane in pixels]
    ring = tag("rect", x=across * side, y=down * side, width=side, height=side, fill="none", stroke=LIT, stroke_width=3)
    planes[which] = planes[which].overlaid(ring)
    strip = row([column([text(f"[{i}]"), plane], gap=2) for i, plane in enumerate(planes)], gap=16)
    left, top = 104, 34
    bottom = top + strip.height
    labels = [
        (text("axis 0: image", style="bold"), left, 0),
        (text("axis 1: row", style="bold"), 0, top + strip.height / 2),
        (text("axis 2: column", style="bold"), left, bottom + 20),
    ]
    drawing = place([(strip, left, top), *labels]).overlaid(
        _arrow(left, 24, strip.width, "hue0"),
        _arrow(left - 12, bottom - planes[0].height, planes[0].height, "hue1", turn=90),
        _arrow(left, bottom + 12, planes[0].width, "hue2"),
    )
    sentence = (
        f"The shape is {pixels.shape}. The marked pixel is {list(index)}: image {which}, row {down}, column {across}. "
        f"Its value is {pixels[index]:.4g}."
    )
    return Drawing(Frame(drawing, sentence), sentence)


def show_table(table: Array, rows: Sequence[str], columns: Sequence[str], axes: tuple[str, str]) -> Drawing:
    """Draw a matrix as a heat map, with a character for each row and column, and a name for each axis.

    >>> show_table(np.eye(2), rows="ab", columns="xy", axes=("from", "to"))
    A heat map with 2 rows (from) and 2 columns (to)
    """
    values, side = _pixels(table, "table", axes=(2,)), 16
    if values.shape != (len(rows), len(columns)):
        raise ValueError(f"table has shape {values.shape}, but the labels are for {(len(rows), len(columns))}.")
    if not 0 < min(values.shape) <= max(values.shape) <= MOST_LABELS:
        raise ValueError(f"table has shape {values.shape}, but this picture needs 1 to {MOST_LABELS} rows and columns.")
    scale, width, height = scale_of(values), side * len(columns), side * len(rows)
    down, across = text(axes[0], style="bold"), text(axes[1], style="bold")
    left, top = down.width + 28, 40
    pieces = [
        (across, left + max(0, width - across.width) / 2, 0),
        (down, 0, top + (height - down.height) / 2),
        (heat_map(values, scale, width, height), left, top),
        (legend(scale, values), left, top + height + 10),
    ]
    pieces += [(_character(label), left - 14, top + side * i) for i, label in enumerate(rows)]
    pieces += [(_character(label), left + side * j + 4, top - 20) for j, label in enumerate(columns)]
    sizes = f"{counted(len(rows), 'row')} ({axes[0]}) and {counted(len(columns), 'column')} ({axes[1]})"
    return Drawing(Frame(place(pieces)), f"A heat map with {sizes}")


def _character(label: str) -> Box:
    if not isinstance(label, str) or len(label) != 1:
        raise ValueError(f"Each label must be one character, but one is {label!r}.")
    return text(visible(label))


def _pixels(image: Array, name: str, axes: tuple[int, ...]) -> Pixels:
    if not is_array(image):
        raise TypeError(f"{name} is {kind_of(image)}, not a tensor or an array.")
    shape = tuple(image.shape)
    if len(shape) not in axes:
        raise ValueError(f"{name} has shape {shape}, but this picture needs {' or '.join(map(str, axes))} axes.")
    if math.prod(shape) > MOST_PIXELS:
        raise ValueError(f"{name} has shape {shape}. Take a slice of at most {MOST_PIXELS} pixels, or use matplotlib.")
    return np.array(image.tolist(), dtype=np.float64).reshape(shape)


def _one_each(values: Array, name: str, count: int) -> list[object]:
    if not is_array(values):
        raise TypeError(f"{name} is {kind_of(values)}, not a tensor or an array.")
    if tuple(values.shape) != (count,):
        raise ValueError(f"{name} has shape {tuple(values.shape)}, but needs one number for each image: ({count},).")
    return list(values[:MOST_CAPTIONED].tolist())


def _image(pixels: Pixels, side: int) -> Box:
    """A gray image, or a color one with its channels first."""
    rows, columns = pixels.shape[-2:]
    levels = np.broadcast_to(np.rint(np.nan_to_num(pixels).clip(0, 1) * 255).astype(np.uint8), (3, rows, columns))
    squares = [
        tag("path", d=f"M{j} {i}h1v1h-1z", fill=f"#{levels[:, i, j].tobytes().hex()}")
        for i, j in np.argwhere(levels.any(axis=0))
    ]
    black = tag("rect", width=columns, height=rows)
    drawn = tag("g", black, *squares, transform=f"scale({side})", shape_rendering="crispEdges")
    # Without an edge, white pixels would melt into the page.
    edge = tag("rect", width=columns * side, height=rows * side, fill="none", stroke="#56b4e9", stroke_width=2)
    return Box(columns * side, rows * side, drawn).overlaid(edge)


def _arrow(x: float, y: float, length: float, hue: str, turn: int = 0) -> Markup:
    shaft = tag("path", style="shaft", d=f"M0 0H{length - 8:g}")
    head = tag("path", style="solid", d=f"M{length:g} 0l-9 -4v8z")
    return tag("g", shaft, head, style=hue, transform=f"translate({x:g} {y:g}) rotate({turn})")
