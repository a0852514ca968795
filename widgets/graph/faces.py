"""What is written on a card, in full or in brief."""

import math
from dataclasses import dataclass, field, replace

from tensorkit.drawing.heat_maps import heat_map, scale_of
from tensorkit.drawing.svg import Markup, shortened, text_width
from tensorkit.explain.graph.facts import Card, Graph
from tensorkit.explain.graph.pages.overview import size_of
from tensorkit.explain.graph.pages.story import CardState
from tensorkit.explain.graph.pages.text import MOST_VALUES, about_pin, gradient_of, pin_text, stored_in, value_word
from tensorkit.explain.recording.replay.readings import Reading, number_text

LINE = 15
WIDEST_TEXT = 196
WIDEST_MATRIX = 290
MOST_MATRIX_ROWS = 4
MOST_PINS = 3
HEAT_ROWS, HEAT_CELLS = 2, 24  # A heat map is this many lines tall, with at most so many cells along an axis.


@dataclass(frozen=True)
class Line:
    words: str
    style: str = ""
    font: str = "small"
    key: str | None = None
    say: str | None = None
    is_uncut: bool = False  # The card is as wide as it needs.
    picture: Markup = field(default_factory=Markup)

    @property
    def width(self) -> float:
        width = text_width(self.words, self.font)
        return width if self.is_uncut else min(width, WIDEST_TEXT)


def head(card: Card, state: CardState) -> list[Line]:
    """The node: its name, and what it saved."""
    if card.kind != "operation":
        return []
    lines = [Line(card.name, "bold")]
    for pin in card.pins[:MOST_PINS]:
        style = "freed" if state.is_freed else "alarm bold" if pin.is_overwritten else ""
        key = None if pin.card is None else f"card{pin.card}"
        short = replace(pin, label=_keeping_the_end(pin.label, 9 if pin.is_overwritten else 17))
        lines.append(Line(pin_text(short, state.is_freed), style, key=key, say=about_pin(card, pin, state.is_freed)))
    if len(card.pins) > MOST_PINS:
        lines[-1] = Line(f"and {len(card.pins) - MOST_PINS + 1} more")
    return lines


def body(graph: Graph, card: Card, state: CardState, has_steps: bool) -> list[Line]:
    """The tensor: its name, its value and its gradient."""
    values = list(card.values.values())[:MOST_VALUES]
    lines = [_title(card), *_subtitle(card, is_brief=False)]
    for value in values:
        lines += _numbers(value_word(value), value.reading) if value.reading else [Line("value not kept", "muted")]
    stored = stored_in(graph, card, state)
    kept = _numbers(".grad", stored, "bold") if stored else []
    if has_steps and card.kind not in ("constant", "outside") and not (state.has_stored and len(kept) > 1):
        gradients = [line for value in values for line in _numbers("grad", gradient_of(value), "flow bold")]
        lines += gradients if state.has_gradient and values else [Line(state.waiting, "flow")]
    return lines + kept


def brief(graph: Graph, card: Card, state: CardState) -> list[Line]:
    """Three lines, of which the last has the gradient once that has come, and the value until then."""
    lines = [_title(card), *_subtitle(card, is_brief=True)]
    stored, values = stored_in(graph, card, state), list(card.values.values())
    if state.waiting:
        return [*lines, Line(state.waiting, "flow")]
    if state.has_stored or (isinstance(stored, Reading) and not graph.has_steps):
        return [*lines, _one_line(".grad", stored, "bold")]
    if len(values) != 1:
        return [*lines, Line(f"{len(values)} results", "muted")] if values else lines
    [value] = values
    if state.has_gradient:
        return [*lines, _one_line("grad", gradient_of(value), "flow bold")]
    return [*lines, _one_line(value_word(value), value.reading) if value.reading else Line("value not kept", "muted")]


def _title(card: Card) -> Line:
    if card.kind == "group":
        return Line(f"{shortened(card.title, 250)}  ", "bold", "code", is_uncut=True)  # With room for its sign.
    is_a_name = card.title == card.label
    return Line(
        _keeping_the_end(card.title, 26) if is_a_name else shortened(card.title, 250), "bold", "code", is_uncut=True
    )


def _subtitle(card: Card, is_brief: bool) -> list[Line]:
    shapes = ", ".join(dict.fromkeys(str(value.shape) for value in card.values.values() if value.shape))
    if card.kind == "group":
        results = [value.label for value in card.values.values()]
        has_own_name = len(results) == 1 and "(…)" not in results[0] and len(results[0]) <= 12
        kind = shortened(card.name, 170, "small") + (f" → {results[0]}" if has_own_name else "")
        parts = [kind, shapes if len(card.values) == 1 and shapes else size_of(card)]
    else:
        role = {"leaf": "leaf", "constant": "no grad", "outside": "from outside"}.get(card.kind, "")
        role = "shared leaf" if card.kind == "outside" and card.name == "leaf" else role
        role = card.name if is_brief and card.kind == "operation" else role
        parts = [role, shapes if is_brief or not shapes else f"shape {shapes}"]
    words = " · ".join(filter(None, parts))
    return [Line(shortened(words, 260, "small"), "muted", is_uncut=True)] if words else []


def _keeping_the_end(name: str, most: int) -> str:
    """The end of `model.blocks[3].attn.proj.weight` says more than its start."""
    return name if len(name) <= most else f"…{name[1 - most :]}"


def _one_line(word: str, reading: Reading | str, style: str = "") -> Line:
    """Every number if they fit, and otherwise their range."""
    words = f"{word} {reading}"
    if isinstance(reading, str):
        return Line(words, style)
    low, high, flaw = reading.extent
    if text_width(words, "small") > WIDEST_TEXT or words.startswith(f"{word} ("):
        span = (
            ""
            if math.isnan(low)
            else " to ".join(dict.fromkeys(number_text(float(f"{end:.3g}")) for end in (low, high)))
        )
        words = f"{word} {', '.join(filter(None, [span, flaw]))}"
    return Line(words, "alarm bold" if reading.flaw == "nan" and "grad" in word else style, is_uncut=True)


def _numbers(word: str, reading: Reading | str, style: str = "") -> list[Line]:
    """A small matrix is written out in rows. A bigger one gets its range and a heat map."""
    line = _one_line(word, reading, style)
    if isinstance(reading, str) or reading.numbers is None or not reading.numbers.size:
        return [line]
    matrix = reading.numbers.reshape(-1, *reading.shape[-1:] or (1,))
    if line.words == f"{word} {reading}" and (len(matrix) == 1 or not reading.is_whole):
        return [line]
    if len(reading.shape) <= 2 and len(matrix) <= MOST_MATRIX_ROWS and reading.is_whole:
        rows = _rows(word, matrix.tolist(), is_matrix=len(reading.shape) == 2)
        if text_width(rows[0], "small") <= WIDEST_MATRIX:
            return [Line(row, line.style, is_uncut=True) for row in rows]
    return [line, Line("", picture=_heat(reading)), *[Line("")] * (HEAT_ROWS - 1 if len(matrix) > 1 else 0)]


def _rows(word: str, matrix: list[list[object]], is_matrix: bool) -> list[str]:
    texts = [[number_text(number) for number in row] for row in matrix]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    rows = [f"[{', '.join(text.rjust(width) for text, width in zip(row, widths, strict=True))}]" for row in texts]
    if is_matrix:
        rows = [f"{' ' if n else '['}{row}{']' if n == len(rows) - 1 else ','}" for n, row in enumerate(rows)]
    if len(word) > len(".grad"):
        return [word.ljust(len(rows[0])), *rows]
    return [f"{word if n == 0 else '':{len(word)}} {row}" for n, row in enumerate(rows)]


def _heat(reading: Reading) -> Markup:
    assert reading.numbers is not None
    matrix = reading.numbers.reshape(-1, reading.shape[-1])
    height = HEAT_ROWS * LINE - 3 if len(matrix) > 1 else 10
    width = max(24, min(96, height * matrix.shape[1] / len(matrix)))
    return heat_map(matrix, scale_of(matrix), round(width), height, most=HEAT_CELLS).markup
