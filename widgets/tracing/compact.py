"""Draws a crowded step as a table, with a row for each object, where grids and arrows would fill the screen."""

from collections.abc import Callable

from tensorkit.drawing.grids import CELL_GAP, Behavior, cell, ellipsis, name_tag
from tensorkit.drawing.svg import WIDTH, Box, column, place, row, shortened, tag, text, text_width
from tensorkit.explain.inspect.values import Cell
from tensorkit.explain.tracing.scenes import Shelf, Thing
from tensorkit.explain.wording import listed

ROW_HEIGHT = 32
MOST_VALUES = 3
VALUES_WIDTH = 188
LONGEST_NAME = 25  # Characters.
NAME, FACTS, VALUES, STORAGE = 6, 208, 362, 570  # Where the columns begin.
SHORT_STATUSES = {"no name reads it": "no name"}


def draw_rows(
    shelf: Shelf, panel: str, style_of: Callable[[Thing], str], behave: Callable[[Thing, Cell], Behavior]
) -> Box:
    """The objects that share a storage share a panel."""
    height = ROW_HEIGHT * len(shelf.things) + 2
    frame = Box(WIDTH, height, tag("rect", style=panel, width=WIDTH, height=height, rx=6))
    rows = column([_row(thing, shelf.storage.device, style_of(thing), behave) for thing in shelf.things])
    storage = _two_lines(f"Storage {shelf.storage.label}", SHORT_STATUSES.get(shelf.status, shelf.status), "bold")
    return place([(frame, 0, 0), (rows, 0, 1), (storage, STORAGE, (height - storage.height) / 2)])


def _row(thing: Thing, device: str, style: str, behave: Callable[[Thing, Cell], Behavior]) -> Box:
    reader = thing.reader
    history = "requires grad" if reader.history == "leaf" else reader.history
    kind = {"temporary": "temporary", "left": "no name left"}.get(thing.role) or history
    shape = str(reader.values.shape)
    dtype = f"{'NumPy ' if reader.is_numpy else ''}{reader.dtype}"
    room = VALUES - FACTS - 6
    detail = device if device != "cpu" and thing.role == "named" else kind or dtype
    facts = _two_lines(shortened(shape, room, "small"), shortened(detail, room, "small"), "")
    everything = ", ".join(filter(None, [f"{dtype} on {device}", f"shape {shape}", kind]))
    label = _name(thing, style, say=f"{listed(thing.names)}: {everything}.")
    parts = [(label, NAME), (facts, FACTS), (_first_values(thing, style, behave), VALUES)]
    return Box(WIDTH, ROW_HEIGHT, place((box, x, (ROW_HEIGHT - box.height) / 2) for box, x in parts).markup)


def _name(thing: Thing, style: str, say: str) -> Box:
    words = " = ".join(thing.names)
    if len(words) > LONGEST_NAME:  # The end of a path tells the most.
        more = f" +{len(thing.names) - 1}" if thing.names[1:] else ""
        words = thing.names[0] + more
    if len(words) > LONGEST_NAME:
        end = words[-LONGEST_NAME:]
        words = "…" + (end.partition(".")[2] or end[1:])
    pill = name_tag(words, style)
    return Box(pill.width, pill.height, tag("g", pill.markup, data_say=say))


def _first_values(thing: Thing, style: str, behave: Callable[[Thing, Cell], Behavior]) -> Box:
    values = thing.reader.values
    shown = _leading(thing)[:MOST_VALUES]
    needed = max((text_width(item.text) + 8 for item in shown), default=1)
    shown = shown[: max(1, int(VALUES_WIDTH // (needed + CELL_GAP)))]
    width = max(needed, VALUES_WIDTH // MOST_VALUES - CELL_GAP)
    cells = [cell(item.text, width, style, behave(thing, item)) for item in shown]
    return row([*cells, *([] if values.is_whole and len(shown) == values.drawn else [ellipsis()])], CELL_GAP)


def _leading(thing: Thing) -> list[Cell]:
    """The elements in row-major order, as far as the first that was left out."""
    leading: list[Cell] = []
    for block in thing.reader.values.blocks:
        for items in block.rows if block else [None]:
            for item in items or [None]:
                if item is None:
                    return leading
                leading.append(item)
    return leading


def _two_lines(first: str, second: str, style: str) -> Box:
    return column([text(first, "small", style), *([text(second, "small", "muted")] if second else [])])
