"""One query's steps: a table with a row for each key, which gains a column at each step."""

from dataclasses import dataclass

import numpy as np

from tensorkit.drawing.svg import Box, Markup, flow, place, row, shortened, tag, text, text_width
from tensorkit.explain.attention.facts import Head
from tensorkit.explain.attention.sheets import Choice, Fields, literal
from tensorkit.explain.attention.step_text import ONLY_STEP, STEPS, field_name
from tensorkit.explain.attention.tokens import Tokens

from .slots import TEXT_WIDTH, Filler, slot

KEYS_WIDTH, COLUMN, WEIGHT_COLUMN, FEATURE = 108, 58, 60, 58
LONGEST_KEY = 74
HEADER = 36


@dataclass(frozen=True)
class TableLayout:
    """All that the table's drawing depends on, apart from the numbers."""

    rows: int
    unlisted: int
    features: int  # Of a key, and of a value, as far as they are shown.
    value_features: int
    change: str  # The heading for the weights as they were changed after the softmax, if they were.

    @property
    def line(self) -> int:
        return 22 if self.rows <= 16 else 16


@dataclass(frozen=True)
class Column:
    heading: str
    field: str
    width: int
    is_new: bool = False
    has_bar: bool = False


def table_layout(head: Head) -> TableLayout:
    rows, steps = head.listed.shape[1], head.steps
    if steps is None:
        return TableLayout(rows, head.shape[1] - rows, 0, 0, "")
    changes = set(steps.method.after_softmax)
    change = "dropout" if changes == {"dropout"} else "changed" if changes else ""
    return TableLayout(rows, head.shape[1] - rows, steps.keys.shape[2], steps.values.shape[2], change)


def table_fields(head: Head, keys: Tokens | None) -> Fields:
    if keys is None:
        return {"key-label": ""}
    positions, choices = np.unique(head.listed, return_inverse=True)
    labels = [literal(shortened(keys[position], LONGEST_KEY, "small")) for position in positions]
    return {"key-label": Choice(labels, choices.reshape(head.listed.shape))}


def draw_queries(kept: range, tokens: Tokens | None, chosen: int | None) -> Box:
    """The queries as a line of tokens, to choose from."""
    chips = []
    for position in kept:
        words = shortened(tokens[position], 100, "small") if tokens else str(position)
        width = text_width(words, "small") + 9
        chip = tag(
            "g",
            tag("rect", width=width, height=20, rx=3),
            tag("text", words, style="small", x=width / 2, y=14),
            style="cell slot current" if position == chosen else "cell slot",
            data_chooses=f"query {position}",
            data_say=f"Click, or press Enter, to follow query {position}.",
        )
        chips.append(Box(width, 20, chip))
    label = place([(text("query", "small", "muted"), 0, 3)])
    return row([label, flow(chips, TEXT_WIDTH - 44, gap=2)], gap=10)


def _columns(layout: TableLayout, step: str) -> list[Column]:
    if step == ONLY_STEP:
        return [Column("weight", "weight", 300, has_bar=True)]
    reached = STEPS.index(step)
    columns = [
        Column("score", "score", COLUMN, reached == 0),
        Column("scaled", "scaled", COLUMN, reached == 1),
        Column("after mask", "input", COLUMN + 16, reached == 2),
        Column("weight", "weight", 200 if reached == 3 else WEIGHT_COLUMN, reached == 3, has_bar=True),
    ][: reached + 1]
    if reached == 4 and layout.change:
        columns.append(Column(layout.change, "final", WEIGHT_COLUMN, has_bar=True))
    return columns


def _features(layout: TableLayout, step: str) -> list[Column]:
    letter, count = {STEPS[0]: ("k", layout.features), STEPS[-1]: ("v", layout.value_features)}.get(step, ("", 0))
    return [Column(f"{letter}[{i}]", f"{letter}{i}", FEATURE, letter == "v") for i in range(count)]


def draw_table(layout: TableLayout, step: str, fill: Filler | None) -> Box:
    features, line = _features(layout, step), layout.line
    columns = features + _columns(layout, step) if step == STEPS[0] else _columns(layout, step) + features
    ends, right = [], KEYS_WIDTH
    for column in columns:
        right += column.width
        ends.append((column, right))
    top = HEADER + (line + 20) * (step == STEPS[0])
    bottom = top + line * (layout.rows + bool(layout.unlisted))
    parts = [slot(fill, "{title}", "code bold", 0, 12), tag("text", "key", style="small muted", x=0, y=top - 6)]
    for column, end in ends:
        if column.is_new:
            shade = {"x": end - column.width + 3, "y": top - 18, "width": column.width, "height": bottom - top + 18}
            parts.append(tag("rect", style="new-column", **shade))
        parts.append(tag("text", column.heading, style="small ending bold", x=end, y=top - 6))
    if step == STEPS[0]:
        parts += _query_row(ends[: len(features)], fill)
    parts.append(tag("path", style="rule", d=f"M0 {top}H{right + 3}"))
    # The rows differ only in their words, so the browser is sent one to copy.
    rows = [_key_row(layout, step, ends, number, fill) for number in range(layout.rows if fill else 1)]
    parts.append(tag("g", *rows, transform=f"translate(0 {top})", data_repeat=f"{layout.rows} {line}"))
    if layout.unlisted:
        parts += _rest_row(layout, ends, bottom - line / 2 + 4, fill)
    total = _total_row(ends, bottom, fill)
    return Box(max(right + 4, TEXT_WIDTH), bottom + 24 * bool(total), Markup("".join(parts + total)))


def _query_row(ends: list[tuple[Column, int]], fill: Filler | None) -> list[Markup]:
    parts = [tag("text", "the query", style="small muted", x=0, y=HEADER + 10)]
    for i, (_, end) in enumerate(ends):
        parts.append(tag("text", f"q[{i}]", style="small ending bold", x=end, y=HEADER - 6))
        parts.append(slot(fill, f"{{q{i}}}", "small ending", end, HEADER + 10))
    return parts


def _key_row(
    layout: TableLayout, step: str, ends: list[tuple[Column, int]], number: int, fill: Filler | None
) -> Markup:
    line, y = layout.line, layout.line / 2 + 4
    parts = [
        tag("rect", style="backdrop", width=ends[-1][1] + 3, height=line),
        slot(fill, "{key-position}", "small muted ending", 27, y, column=number),
        slot(fill, "{key-label}", "small", 34, y, column=number),
    ]
    for column, end in ends:
        field = f"{{{column.field}}}"
        if column.has_bar:
            longest = column.width - 6
            length = _share(fill(field, None, number)) * longest if fill else 0
            bar = {"x": end - longest + 1, "y": 2, "width": length, "height": line - 4}
            parts.append(tag("rect", style="bar", data_bar=field, data_longest=longest, **bar))
        parts.append(slot(fill, field, "small ending", end, y, column=number))
    style = "key-row {row-style}" if step in STEPS[2:] else "key-row"
    return tag(
        "g",
        *parts,
        style=fill(style, None, number) if fill else None,
        data_class=style,
        data_sentence=f"{{row-{field_name(step)}}}",
        data_column=number,
        transform=f"translate(0 {line * number})",
    )


def _share(weight: str) -> float:
    return min(1.0, float(weight)) if float(weight) > 0 else 0.0


def _rest_row(layout: TableLayout, ends: list[tuple[Column, int]], y: float, fill: Filler | None) -> list[Markup]:
    words = tag("text", f"{layout.unlisted:,} other keys", style="small muted", x=0, y=y)
    return [words, *(slot(fill, "{rest}", "small ending", end, y) for column, end in ends if column.field == "weight")]


def _total_row(ends: list[tuple[Column, int]], top: int, fill: Filler | None) -> list[Markup]:
    sums = {"weight": "{total}"} | {f"v{i}": f"{{sum{i}}}" for i in range(len(ends))}
    parts = [
        slot(fill, sums[each.field], "small ending bold", end, top + 16) for each, end in ends if each.field in sums
    ]
    if not parts:
        return []
    words = "sum of weight × v" if len(parts) > 1 else "sum"
    rule = tag("path", style="rule", d=f"M0 {top}H{ends[-1][1] + 3}")
    return [rule, tag("text", words, style="small bold", x=0, y=top + 16), *parts]
