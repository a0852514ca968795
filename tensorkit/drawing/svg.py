"""A small SVG builder: escaped tags, boxes that know their size, and ways to arrange them.

Nothing here picks a color. A `style` is a list of class names from theme.css.
"""

import html
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

WIDTH = 656  # With its margins, a picture fits in 700 pixels.

# Python cannot measure the reader's fonts. These are the widest that the theme's fonts get, in pixels.
CHARACTER_WIDTH = {"code": 7.3, "small": 6.7, "prose": 7.2}
LINE_HEIGHT = {"code": 16, "small": 14, "prose": 18}

Point: TypeAlias = tuple[float, float]


class Markup(str):
    """Text that is already SVG. Any other text is escaped on its way in, so a name such as `<b>&` stays a name."""


def tag(name: str, *children: str, style: str | None = None, **attributes: object) -> Markup:
    """One element. `data_say="..."` becomes `data-say="..."`, and an attribute that is None is left out."""
    pairs = "".join(
        f' {key.replace("_", "-")}="{_escaped(f"{value:g}" if isinstance(value, float) else str(value))}"'
        for key, value in {"class": style, **attributes}.items()
        if value is not None
    )
    inside = "".join(child if isinstance(child, Markup) else _escaped(child) for child in children)
    return Markup(f"<{name}{pairs}>{inside}</{name}>" if inside else f"<{name}{pairs}/>")


def _escaped(words: str) -> str:
    if not words.isprintable():  # XML has no way to write most control characters.
        words = "".join(letter if letter.isprintable() else " " for letter in words)
    return html.escape(words)


@dataclass(frozen=True)
class Box:
    """A drawing with its top left corner at the origin. Its anchors are named points that move along with it."""

    width: float
    height: float
    markup: Markup = field(default_factory=Markup)
    anchors: Mapping[Hashable, Point] = field(default_factory=dict)

    def anchored(self, name: Hashable, x: float, y: float) -> "Box":
        return Box(self.width, self.height, self.markup, {**self.anchors, name: (x, y)})

    def overlaid(self, *marks: Markup) -> "Box":
        return Box(self.width, self.height, Markup(self.markup + "".join(marks)), self.anchors)


def text_width(words: str, font: str = "code") -> float:
    wide = 0 if words.isascii() else sum(unicodedata.east_asian_width(letter) in "WF" for letter in words)
    return CHARACTER_WIDTH[font] * (len(words) + wide)


def shortened(words: str, width: float, font: str = "code") -> str:
    if text_width(words, font) <= width:
        return words
    return _fitting(words, width - text_width("…", font), font) + "…"


def _fitting(words: str, width: float, font: str) -> str:
    """The longest start of `words` that fits."""
    start = words[: int(width / CHARACTER_WIDTH[font])]
    while text_width(start, font) > width:
        start = start[:-1]
    return start


def text(words: str, font: str = "code", style: str = "") -> Box:
    """One line of text."""
    height = LINE_HEIGHT[font]
    return Box(text_width(words, font), height, tag("text", words, style=f"{font} {style}".strip(), y=height * 0.75))


def paragraph(words: str, width: float = WIDTH, font: str = "prose", style: str = "") -> Box:
    """Text broken into lines no wider than `width`."""
    lines = []
    while words:
        line = _fitting(words, width, font)
        if line != words and " " in line.strip():
            line = line[: line.rindex(" ")]
        lines.append(text(line, font, style))
        words = words[len(line) :].lstrip()
    return column(lines)


def place(pieces: Iterable[tuple[Box, float, float]]) -> Box:
    """Put each box at its (x, y). Every other arrangement is built on this one."""
    width = height = 0.0
    parts = []
    anchors: dict[Hashable, Point] = {}
    for box, x, y in pieces:
        width, height = max(width, x + box.width), max(height, y + box.height)
        if box.markup:
            parts.append(f'<g transform="translate({x:g} {y:g})">{box.markup}</g>' if x or y else box.markup)
        for name, (left, top) in box.anchors.items():
            anchors[name] = x + left, y + top
    return Box(width, height, Markup("".join(parts)), anchors)


def _starts(sizes: Iterable[float], gap: float) -> Iterator[float]:
    start = 0.0
    for size in sizes:
        yield start
        start += size + gap


def row(boxes: Sequence[Box], gap: float = 0, align: float = 0) -> Box:
    """Boxes side by side. `align` is 0 to line up their tops, 0.5 their middles, and 1 their bottoms."""
    height = max((box.height for box in boxes), default=0)
    starts = _starts((box.width for box in boxes), gap)
    return place((box, x, (height - box.height) * align) for box, x in zip(boxes, starts, strict=True))


def column(boxes: Sequence[Box], gap: float = 0) -> Box:
    starts = _starts((box.height for box in boxes), gap)
    return place((box, 0, y) for box, y in zip(boxes, starts, strict=True))


def lines_of(boxes: Sequence[Box], width: float, gap: float) -> list[list[Box]]:
    """Break boxes into lines no wider than `width`, as words are broken."""
    lines: list[list[Box]] = []
    for box in boxes:
        if not lines or sum(other.width + gap for other in lines[-1]) + box.width > width:
            lines.append([])
        lines[-1].append(box)
    return lines


def flow(
    boxes: Sequence[Box], width: float = WIDTH, gap: float = 0, align: float = 0, leading: float | None = None
) -> Box:
    """A row that wraps. The lines are `gap` apart too, unless `leading` says otherwise."""
    return column([row(line, gap, align) for line in lines_of(boxes, width, gap)], gap if leading is None else leading)


def framed(box: Box, style: str = "panel", padding: float = 10, least_width: float = 0) -> Box:
    width, height = max(box.width + 2 * padding, least_width), box.height + 2 * padding
    frame = Box(width, height, tag("rect", style=style, width=width, height=height, rx=6))
    return place([(frame, 0, 0), (box, padding, padding)])


def footnoted(box: Box, note: str) -> Box:
    return column([box, text(note, "small", "bold")], gap=10) if note else box


def arrow(start: Point, end: Point, style: str, bend_from: float) -> Markup:
    """An arrow that points down at `end`. It runs straight as far as the height `bend_from`, and then curves."""
    (x0, y0), (x1, y1) = start, end
    top, neck = bend_from, y1 - 7
    middle = (top + neck) / 2
    shaft = tag("path", style="shaft", d=f"M{x0:g} {y0:g}V{top:g}C{x0:g} {middle:g} {x1:g} {middle:g} {x1:g} {neck:g}")
    head = tag("path", style="solid", d=f"M{x1:g} {y1:g}l-4 -8h8z")
    return tag("g", shaft, head, style=style)
