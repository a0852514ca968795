"""What every picture of a tensor is made of: a name tag, cells, and a grid of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

from ..explain.inspect.values import Block, Cell, Sample
from ..explain.wording import subscripted
from .svg import WIDTH, Box, column, flow, row, shortened, tag, text, text_width

CELL_HEIGHT = 24
CELL_GAP = 2
ELLIPSIS_WIDTH = 16
HUES = 8


@dataclass(frozen=True)
class Behavior:
    """What a cell does in the browser. It is written into the SVG, so pointing needs no kernel."""

    keys: tuple[str, ...] = ()  # Pointing at the cell lights all that have one of its keys. A key has no spaces.
    say: str | None = None  # The sentence to show meanwhile.
    edit: str | None = None  # Makes the cell editable. The widget's `_edit` gets this back, with what was typed.
    value: str | None = None  # What the editor starts with.
    style: str = ""  # "ghost" for a cell that takes no memory, "wrong" for one that needs attention.


PLAIN = Behavior()


def hue(number: int) -> str:
    """The style that gives the object with this number its color."""
    return f"hue{number % HUES}"


def name_tag(name: str, style: str) -> Box:
    name = shortened(name, 200)
    width = max(22.0, text_width(name) + 14)
    pill = tag("rect", style="solid", width=width, height=20, rx=10)
    return Box(width, 20, tag("g", pill, tag("text", name, style="code", x=width / 2, y=14), style=f"name {style}"))


def cell_width(texts: Iterable[str]) -> int:
    """A width that fits each of these texts."""
    return max(26, round(max(map(text_width, texts), default=0)) + 10)


def cell(words: str, width: float, style: str, behavior: Behavior = PLAIN) -> Box:
    markup = tag(
        "g",
        tag("rect", width=width, height=CELL_HEIGHT, rx=3),
        tag("text", words, style="code", x=width / 2, y=16),
        style=f"cell {style} {behavior.style}".strip(),
        data_keys=" ".join(behavior.keys) or None,
        data_say=behavior.say,
        data_edit=behavior.edit,
        data_value=behavior.value,
    )
    return Box(width, CELL_HEIGHT, markup)


def empty_cell(style: str) -> Box:
    return cell("empty", cell_width(["empty"]), f"{style} ghost")


def ellipsis(width: float = ELLIPSIS_WIDTH, height: float = CELL_HEIGHT, down: bool = False) -> Box:
    """Three dots for what was left out. They are drawn, because few fonts have a vertical ellipsis."""
    x, y = width / 2, height / 2
    dots = (tag("circle", cx=x if down else x + step, cy=y + step if down else y, r=1.1) for step in (-4, 0, 4))
    return Box(width, height, tag("g", *dots, style="dots"))


def grid(values: Sample, style: str, behave: Callable[[Cell], Behavior] = lambda _: PLAIN, room: float = WIDTH) -> Box:
    """A tensor's values. Beyond two axes they are matrices, each under its index, in a line for each batch item."""
    if not values.blocks:
        return empty_cell(style)
    width = cell_width(item.text for item in values.cells())

    def line(items: tuple[Cell | None, ...] | None) -> Box:
        if items is None:
            return ellipsis(width, 14, down=True)
        return row([cell(item.text, width, style, behave(item)) if item else ellipsis() for item in items], CELL_GAP)

    def matrix(block: Block | None) -> Box:
        if block is None:
            return ellipsis()
        label = [text(shortened(subscripted("", block.prefix), 300, "small"), "small", "muted")] if block.prefix else []
        return column([*label, *map(line, block.rows)], CELL_GAP)

    def batch_item(block: Block | None) -> object:
        return block.prefix[:-1] if block and None not in values.blocks else None

    lines = [[matrix(block) for block in blocks] for _, blocks in groupby(values.blocks, batch_item)]
    return column([flow(matrices, room, gap=10, align=0.5) for matrices in lines], gap=6)
