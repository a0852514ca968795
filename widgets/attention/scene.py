"""Putting the drawings and the numbers together: for the browser, and as a still picture."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from tensorkit.drawing.heat_maps import legend, scale_of
from tensorkit.drawing.still import Frame, svg_element
from tensorkit.drawing.svg import WIDTH, Box, column, flow
from tensorkit.explain.attention.describing import Attention
from tensorkit.explain.attention.facts import Place, Positions
from tensorkit.explain.attention.map_text import map_notes
from tensorkit.explain.attention.sheets import Fields, Sheets
from tensorkit.explain.attention.step_text import field_name

from .maps import GAP, MapLayout, codes_of, draw_map, draw_overview, drawing_fields, map_layout
from .steps import draw_queries, draw_table, table_fields, table_layout

MAPS = "heat maps"
MAP_SENTENCE = "Each row is a query, and shows the weight that it gives to each key. {summary}"

# A text's code is written in this base. None of these characters needs escaping in JSON, HTML or packing.py.
DIGITS = "".join(letter for letter in map(chr, range(33, 127)) if letter not in '"\\<>&|^`')


class Scene:
    def __init__(self, attention: Attention, gpu_note: str) -> None:
        self.attention, self.gpu_note = attention, gpu_note
        heads = attention.heads.values()
        cells = np.concatenate([head.cells.ravel() for head in heads])
        self.scale = scale_of(cells)
        is_masked = any(head.is_hidden.any() for head in heads)
        name = "masked" if next(iter(heads)).steps else "exactly 0"
        self.legend = legend(self.scale, cells, masked=is_masked, masked_name=name, width=70)
        self.overview = draw_overview(attention, self.scale, attention.opened) if len(heads) > 1 else Box(0, 0)
        self.layouts = {place: self._layout(place) for place in attention.heads}
        self.sheets = Sheets({place: self._fields(place) for place in attention.heads})

    def _layout(self, place: Place) -> MapLayout:
        attention, head = self.attention, self.attention.heads[place]
        notes = [attention.layers[place[0]].axes, *map_notes(head), *attention.notes, self.gpu_note]
        return map_layout(head, attention.tokens[place[0]], " ".join(filter(None, notes)), self.overview.width)

    def _fields(self, place: Place) -> Fields:
        attention, head = self.attention, self.attention.heads[place]
        fields = attention.fields_of(place) | table_fields(head, attention.tokens[place[0]][1])
        return fields | drawing_fields(head, attention.name_of(place), self.layouts[place], self.scale)

    def still(self, step: str | None) -> Frame:
        attention, place = self.attention, self.attention.opened
        head = attention.heads[place]

        def fill(text: str, row: int | None = None, column: int = 0) -> str:
            return self.sheets.fill(text, place, head.kept.index(attention.query) if row is None else row, column)

        if step is None:
            codes, row = codes_of(head, self.scale), attention.query // head.block[0]
            large = draw_map(self.layouts[place], codes, self.scale, self.legend, fill, row)
            return Frame(
                flow([self.overview, large] if self.overview.width else [large], WIDTH, GAP), fill(MAP_SENTENCE)
            )
        queries = draw_queries(head.kept, attention.tokens[place[0]][0], attention.query)
        return Frame(column([queries, draw_table(table_layout(head), step, fill)], gap=12), fill(_sentence_of(step)))

    def for_browser(self, step: str | None) -> dict[str, Any]:
        """The panel that attention.js reads. Heads share their drawings and matrices wherever those are the same."""
        attention, drawings, matrices = self.attention, _Shared(), _Shared()
        names = list(dict.fromkeys(name for sheet in self.sheets.by_head.values() for name in sheet))
        heads = []
        for place, head in attention.heads.items():
            sheet = self.sheets.by_head[place]
            fields = [_shared_matrix(matrices, sheet[name]) if name in sheet else 0 for name in names]
            heads.append(
                {
                    "place": place,
                    "kept": [head.kept.start, head.kept.stop],
                    "block": head.block[0],
                    "tabs": self._tabs(place, drawings),
                    "fields": fields,
                }
            )
        tabs = [MAPS, *attention.steps]
        return {
            "kind": "attention",
            "labels": tabs,
            "help": "Click a head or a query, or use the arrow keys and Enter.",
            "sentences": [MAP_SENTENCE, *map(_sentence_of, attention.steps)],
            "start": {"tab": tabs.index(step or MAPS), "place": attention.opened, "query": attention.query},
            "layers": {str(number): layer.name for number, layer in attention.layers.items()},
            "heads": heads,
            "drawings": drawings.items,
            "names": names,
            "matrices": matrices.items,
            "digits": DIGITS,
            "texts": "\n".join(self.sheets.texts),
        }

    def _tabs(self, place: Place, drawings: "_Shared") -> list[list[int]]:
        """For each tab, the numbers of the drawings that it shows."""
        head, tokens, layout = self.attention.heads[place], self.attention.tokens[place[0]][0], self.layouts[place]
        large = drawings.drawn(
            layout, lambda: draw_map(layout, codes_of(head, self.scale), self.scale, self.legend, None)
        )
        overview = [drawings.drawn("overview", lambda: self.overview)] if self.overview.width else []
        queries = drawings.drawn((head.kept, tokens), lambda: draw_queries(head.kept, tokens, None))
        table = table_layout(head)
        tables = [
            drawings.drawn((table, step), partial(draw_table, table, step, None)) for step in self.attention.steps
        ]
        return [[*overview, large], *([queries, each] for each in tables)]


class _Shared:
    """A list in which each thing stands once."""

    def __init__(self) -> None:
        self.items: list[str] = []
        self._numbers: dict[Hashable, int] = {}

    def number_of(self, key: Hashable, make: Callable[[], str]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.items)
            self.items.append(make())
        return self._numbers[key]

    def drawn(self, key: Hashable, draw: Callable[[], Box]) -> int:
        return self.number_of(key, lambda: str(svg_element(draw())))


def _shared_matrix(matrices: _Shared, codes: Positions) -> int:
    return matrices.number_of((codes.shape, codes.tobytes()), lambda: _written(codes))


def _sentence_of(step: str) -> str:
    return f"{{say-{field_name(step)}}}"


def _written(codes: Positions) -> str:
    """A matrix as "rows columns digits", without the rows or columns that only repeat the first."""
    if codes.size > 1:
        codes = codes[:1] if (codes == codes[:1]).all() else codes
        codes = codes[:, :1] if (codes == codes[:, :1]).all() else codes
    base, largest, places = len(DIGITS), int(codes.max()), 1
    while base**places <= largest:
        places += 1
    digits = codes[..., None] // base ** np.arange(places, dtype=np.intp)[::-1] % base
    return f"{codes.shape[0]} {codes.shape[1]} {np.frombuffer(DIGITS.encode(), np.uint8)[digits].tobytes().decode()}"
