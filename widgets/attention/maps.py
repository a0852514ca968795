"""The heat maps: a small one for each head, and a large one with the tokens on its axes."""

import math
from dataclasses import dataclass

import numpy as np

from tensorkit.drawing import heat_maps
from tensorkit.drawing.heat_maps import Codes, Scale, color_codes, heat_map
from tensorkit.drawing.svg import (
    WIDTH,
    Box,
    Markup,
    column,
    flow,
    paragraph,
    place,
    row,
    shortened,
    tag,
    text,
    text_width,
)
from tensorkit.explain.attention.describing import Attention
from tensorkit.explain.attention.facts import Head, Place
from tensorkit.explain.attention.sheets import Choice, Fields, literal
from tensorkit.explain.attention.tokens import Tokens

from .slots import TEXT_WIDTH, Filler, slot

GAP = 16
LARGEST_CELL, NUMBERED_CELL, LABELED_CELL, SMALLEST_LABEL = 44, 30, 12, 8
LONGEST_LABEL = 84
TALLEST_MAP = 520
MOST_NAMED_LAYERS = MOST_LARGE_HEADS = 8
NARROWEST_MAP = 300


def draw_overview(attention: Attention, scale: Scale, chosen: Place) -> Box:
    """A row of maps for each layer."""
    places = {number: [each for each in attention.heads if each[0] == number] for number in attention.layers}
    most = max(map(len, places.values()))
    if len(places) == 1 and most <= MOST_LARGE_HEADS:
        return _one_layer(attention, scale, chosen)
    is_named = len(places) <= MOST_NAMED_LAYERS
    side = min(64 if most <= 2 else 42 if is_named else 28, (WIDTH - 30) // most - 4)
    room = max(most * (side + 4), 150)
    numbered = max(places.values(), key=len)
    numbers = [(text(str(head), "small", "muted"), i * (side + 4), 0) for i, (_, head) in enumerate(numbered)]
    lines = []
    for number, heads in places.items():
        maps = row([_thumbnail(attention, each, scale, side, each == chosen) for each in heads], gap=4)
        if is_named:
            lines.append(
                column([text(_layer_label(number, attention.layers[number].name, room), "small"), maps], gap=1)
            )
        else:
            lines.append(place([(text(str(number), "small", "muted"), 0, (side - 14) / 2), (maps, 26, 0)]))
    title = text("heads" if is_named else "layers ↓ heads →", "small", "muted")
    header = [title, place([(place(numbers), 0 if is_named else 26, 0)])] if most > 1 else []
    return column([column(header), *lines], gap=5 if is_named else 4)


def _one_layer(attention: Attention, scale: Scale, chosen: Place) -> Box:
    cards = []
    for where in attention.heads:
        cards.append(
            column([text(f"head {where[1]}", "small"), _thumbnail(attention, where, scale, 84, where == chosen)], 2)
        )
    return flow(cards, 180, gap=8)


def _layer_label(number: int, name: str, room: float) -> str:
    """A long path keeps its end, which is what tells it from the others."""
    if not name:
        return f"layer {number}"
    return f"{number}: " + shortened(name[::-1], room - text_width(f"{number}: ", "small"), "small")[::-1]


def _thumbnail(attention: Attention, where: Place, scale: Scale, side: int, is_chosen: bool) -> Box:
    head, name = attention.heads[where], attention.name_of(where)
    drawn = heat_map(head.cells, scale, side, side, masked=head.is_hidden)
    ring = tag("rect", style="ring", x=-1, y=-1, width=side + 2, height=side + 2)
    group = tag(
        "g",
        drawn.markup,
        ring,
        style="thumbnail current" if is_chosen else "thumbnail",
        data_chooses=f"head {where[0]} {where[1]}",
        data_say=f"This is {name}. Click it, or press Enter, to see it large.",
    )
    return Box(side, side, group)


@dataclass(frozen=True)
class MapLayout:
    """All that the large map's drawing depends on, apart from the weights. Many heads have the same."""

    row_labels: Tokens
    column_labels: Tokens
    notes: str
    room: float

    @property
    def left(self) -> float:
        return 22 + max(text_width(label, "small") for label in self.row_labels)

    @property
    def side(self) -> int:
        fitting = min((self.room - self.left - 4) / len(self.column_labels), TALLEST_MAP / len(self.row_labels))
        return int(min(LARGEST_CELL, fitting))

    @property
    def size(self) -> tuple[int, int]:
        return self.side * len(self.column_labels), self.side * len(self.row_labels)


def map_layout(head: Head, tokens: tuple[Tokens | None, Tokens | None], notes: str, beside: float) -> MapLayout:
    """The map lies beside the overview, which is so wide, unless that would leave its labels too small."""
    rows, columns = (_labels(tokens[axis], head.shape[axis], head.block[axis]) for axis in (0, 1))
    narrow, wide = (MapLayout(rows, columns, notes, room) for room in (WIDTH - beside - GAP, WIDTH))
    is_legible = narrow.side >= (LABELED_CELL - 1 if head.block == (1, 1) else 5)
    return narrow if beside and narrow.room >= NARROWEST_MAP and is_legible else wide


def _labels(tokens: Tokens | None, count: int, block: int) -> Tokens:
    if tokens is None or block > 1:
        return tuple(str(position) for position in range(0, count, block))
    return tuple(shortened(token, LONGEST_LABEL, "small") for token in tokens)


def codes_of(head: Head, scale: Scale) -> Codes:
    return color_codes(head.cells, scale, masked=head.is_hidden)


def drawing_fields(head: Head, name: str, layout: MapLayout, scale: Scale) -> Fields:
    """The fields that depend on colors and sizes."""
    codes, is_numbered = codes_of(head, scale), layout.side >= NUMBERED_CELL
    fields: Fields = {
        "title": literal(shortened(name, min(layout.room, TEXT_WIDTH), "code")),
        "marks": "" if is_numbered else heat_maps.marks(codes, *layout.size),
    }
    if is_numbered:
        brief = [_brief(number) for number in head.cells.ravel().tolist()]
        positions = np.arange(len(brief), dtype=np.intp).reshape(codes.shape)
        fields["brief"] = Choice([*brief, ""], np.where(head.is_hidden, len(brief), positions))
        inks = {code: heat_maps.ink(code, scale) for code in set(codes.ravel().tolist())}
        fields["ink"] = Choice([inks.get(code, "") for code in range(max(inks) + 1)], codes)
    return fields


def _brief(number: float) -> str:
    """At most four characters, or none. The sentence has the number in full."""
    if 0 < number < 0.005:
        return "<.01"
    for digits in 2, 1, 0:
        if len(written := f"{number:.{digits}f}") <= 4:
            return written
    return ""


def draw_map(
    layout: MapLayout, codes: Codes, scale: Scale, legend: Box, fill: Filler | None, chosen_row: int = 0
) -> Box:
    side, (width, height) = layout.side, layout.size
    cells = tag(
        "g",
        heat_maps.hatching(width, height),
        heat_maps.image(codes, scale, width, height),  # For another head, the browser takes it from the overview.
        tag("path", style="heat-mark", d=fill("{marks}", 0, 0) if fill else "", data_path="{marks}"),
        tag("rect", style="heat-edge", width=width, height=height),
        *(_numbers(codes.shape, side, fill) if side >= NUMBERED_CELL else ()),
        tag("rect", style="chosen-row", x=-1, y=chosen_row * side, width=width + 2, height=side),
        style="heat large-map",
        data_grid=f"{codes.shape[0]} {codes.shape[1]} {side}",
    )
    top = _column_labels(layout)
    axis = tag("text", "queries", style="small muted centred", transform=f"translate(9 {height / 2:g}) rotate(-90)")
    body = place(
        [
            (text("keys", "small", "muted"), layout.left + width / 2 - 13, 0),
            (top, layout.left, 15),
            (Box(12, max(height, 50), axis if height >= 50 else Markup()), 0, 15 + top.height),
            (_row_labels(layout), 0, 15 + top.height),
            (Box(width + 2, height, cells), layout.left, 15 + top.height),
        ]
    )
    room = min(layout.room, max(body.width, TEXT_WIDTH))
    title = Box(room, 16, slot(fill, "{title}", "code bold", 0, 12))
    notes = [paragraph(layout.notes, room, "small", "muted")] if layout.notes else []
    return column([title, body, legend, *notes], gap=8)


def _numbers(shape: tuple[int, ...], side: int, fill: Filler | None) -> list[Markup]:
    written = []
    for i, j in np.ndindex(shape):
        number = slot(fill, "{brief}", "small centred {ink}", (j + 0.5) * side, (i + 0.5) * side + 4, i, j)
        written.append(tag("g", number, data_row=i, data_column=j))
    return written


def _font(layout: MapLayout, labels: Tokens) -> tuple[str, int]:
    """The style of an axis's labels, and the step from one that is drawn to the next."""
    if layout.side >= LABELED_CELL - 1:
        return "small", 1
    if layout.side >= SMALLEST_LABEL and not all(map(str.isdigit, labels)):
        return "small tiny", 1
    return "small", math.ceil(2 * LABELED_CELL / layout.side)


def _row_labels(layout: MapLayout) -> Box:
    (font, stride), side, labels = _font(layout, layout.row_labels), layout.side, []
    for i in range(0, len(layout.row_labels), stride):
        label = tag("text", layout.row_labels[i], style=f"{font} ending", x=layout.left - 5, y=(i + 0.5) * side + 3.5)
        labels.append(tag("g", label, style="token", data_keys=f"query{i}"))
    return Box(layout.left, layout.size[1], Markup("".join(labels)))


def _column_labels(layout: MapLayout) -> Box:
    (font, stride), side, labels = _font(layout, layout.column_labels), layout.side, []
    longest = max(text_width(label, "small") for label in layout.column_labels)
    is_level = longest <= max(side * stride - 2, 7)
    height = 16 if is_level else longest + 6
    for j in range(0, len(layout.column_labels), stride):
        words, x = layout.column_labels[j], (j + 0.5) * side
        if is_level:
            label = tag("text", words, style=f"{font} centred", x=x, y=height - 5)
        else:
            label = tag("text", words, style=font, transform=f"translate({x + 3.5:g} {height - 5:g}) rotate(-90)")
        labels.append(tag("g", label, style="token", data_keys=f"key{j}"))
    return Box(layout.size[0], height, Markup("".join(labels)))
