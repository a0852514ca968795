"""Draws a model's tensors as a table, with a panel for each storage and a bar for its size."""

from tensorkit.drawing.svg import WIDTH, Box, column, place, shortened, tag, text
from tensorkit.explain.inspect.footprints import note_on
from tensorkit.explain.memory.inventory import Entry, Holding, Inventory, about_entry
from tensorkit.explain.memory.text import Detail

ROW_HEIGHT = 22
LONGEST_NAME = 36  # Characters.
NAME, SHAPE, GRADIENT, STORAGE, BAR = 6, 278, 408, 510, 530  # Where the columns begin.
HEADINGS = {NAME: "tensor", SHAPE: "shape", GRADIENT: "gradient", STORAGE: "storage, in bytes"}


def draw_inventory(inventory: Inventory, detail: Detail) -> Box:
    largest = max(1, *(holding.nbytes for holding in inventory.holdings))
    lines = [place((text(words, "small", "muted"), x, 0) for x, words in HEADINGS.items())]
    lines += [_holding(holding, largest, detail) for holding in inventory.holdings]
    if left_out := inventory.names - len(inventory.listed_names):
        lines.append(text(f" and {left_out:,} more", "small", "muted"))
    if note := note_on(holding.device for holding in inventory.holdings):
        lines.append(text(note, "small", "bold"))
    return column(lines, gap=3)


def _holding(holding: Holding, largest: int, detail: Detail) -> Box:
    rows = column([_row(entry, holding, detail) for entry in holding.entries])
    is_shared = holding.readers > 1
    frame = tag("rect", style="panel shared-storage" if is_shared else "panel", width=WIDTH, height=rows.height, rx=4)
    length = max(1.0, (WIDTH - BAR - 6) * holding.nbytes / largest)
    bar = tag("rect", style=f"solid storage-size {'hue1' if is_shared else 'hue0'}", width=length, height=14, rx=2)
    top = (rows.height - 14) / 2
    size = [(Box(length, 14, bar), BAR, top), (text(f"{holding.nbytes:,}", "small"), BAR + 4, top)]
    label = text(holding.label, "small", "bold"), STORAGE, top
    return place([(Box(WIDTH, rows.height, frame), 0, 0), (rows, 0, 0), label, *size])


def _row(entry: Entry, holding: Holding, detail: Detail) -> Box:
    name = entry.name if len(entry.name) <= LONGEST_NAME else "…" + entry.name[1 - LONGEST_NAME :]
    shape = text(shortened(str(entry.shape), GRADIENT - SHAPE - 6, "small"), "small")
    gradient = text(entry.gradient, "small")
    words = place([(text(shortened(name, SHAPE - NAME - 6)), NAME, 3), (shape, SHAPE, 4), (gradient, GRADIENT, 4)])
    target = tag("rect", width=STORAGE - 6, height=ROW_HEIGHT, rx=4)
    say = about_entry(entry, holding, detail)
    return Box(
        WIDTH, ROW_HEIGHT, tag("g", target, words.markup, style="tensor-row", data_keys=holding.label, data_say=say)
    )
