"""The drawings of a broadcast: the shapes lined up, the grids of the forward pass, and those of the backward pass."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from tensorkit.drawing.grids import Behavior, cell, cell_width, grid, hue, name_tag
from tensorkit.drawing.svg import WIDTH, Box, column, flow, framed, paragraph, place, row, shortened, tag, text
from tensorkit.explain.broadcasting.alignment import Column
from tensorkit.explain.broadcasting.facts import BroadcastFacts, Gradient
from tensorkit.explain.broadcasting.text import CellSentences, summing
from tensorkit.explain.inspect.footprints import Index
from tensorkit.explain.inspect.values import Cell, Sample
from tensorkit.explain.wording import counted

RESULT = hue(2)
SIGN_WIDTH, DOUBLE_SIGN_WIDTH = 34, 50  # For + and for ==.
ROLES = {
    "rows": "The rows of {a} are the rows of the result.",
    "inner": "A row of {a} and a column of {b} must be equally long. This axis is summed away, and never stretches.",
    "columns": "The columns of {b} are the columns of the result.",
}


def draw_forward(facts: BroadcastFacts) -> Box:
    names = facts.alignment.names
    if facts.result is None:
        grids = [_titled(names[side], hue(side), facts.inputs[side].values) for side in (0, 1)]
    else:
        ties = _Ties(facts, facts.result)
        grids = [
            _titled(names[side], hue(side), facts.inputs[side].values, partial(ties.input, side)) for side in (0, 1)
        ]
        grids.append(_titled("result", RESULT, facts.result, ties.result))
    parts = [_shapes(facts), _equation(grids, [facts.op, "="])]
    if facts.advice:
        parts.append(framed(paragraph(facts.advice, WIDTH - 20), "advice", least_width=WIDTH))
    return column(parts, gap=16)


def draw_backward(facts: BroadcastFacts) -> Box:
    sentences = CellSentences(facts)
    parts = [_gradient(sentences, side, gradient) for side, gradient in enumerate(facts.gradients) if gradient]
    return column([_shapes(facts), *parts], gap=18)


def _titled(name: str, style: str, values: Sample, behave: Callable[[Cell], Behavior] = lambda _: Behavior()) -> Box:
    return column([name_tag(name, style), grid(values, style, behave, WIDTH - DOUBLE_SIGN_WIDTH)], gap=6)


def _equation(grids: list[Box], signs: list[str]) -> Box:
    """Grids with a sign between each two: side by side if they fit, and otherwise one under another."""

    width = DOUBLE_SIGN_WIDTH if len(signs[0]) > 1 else SIGN_WIDTH

    def signed(sign: str, box: Box) -> Box:
        mark = tag("text", sign, style="sign centred", x=width / 2, y=box.height / 2 + 19) if sign else None
        return row([Box(width, box.height, mark) if mark else Box(width, 0), box])

    rest = [signed(sign, box) for sign, box in zip(signs, grids[1:], strict=False)]
    side_by_side = row([grids[0], *rest])
    return side_by_side if side_by_side.width <= WIDTH else flow([signed("", grids[0]), *rest], leading=12)


def _shapes(facts: BroadcastFacts) -> Box:
    alignment = facts.alignment
    width = cell_width(str(size or 0) for each in alignment.columns for size in each.sizes) + 6
    lines = [[_size(facts, side, dim, width) for dim in range(len(alignment.columns))] for side in range(3)]
    names = [*alignment.names, "result"]
    labels = [name_tag(shortened(name, 110), hue(side)) for side, name in enumerate(names)]
    indent = max(label.width for label in labels) + 8
    sizes = [flow(line, WIDTH - indent, gap=2) if line else text("()") for line in lines]
    table = []
    for label, line, remark in zip(labels, sizes, _remarks(facts), strict=True):
        start = place([(label, indent - 8 - label.width, 2), (line, indent, 0 if alignment.columns else 4)])
        table.append(flow([start, paragraph(remark, WIDTH, "small", "muted")], gap=12, align=0.5, leading=2))
    if alignment.is_product:
        rule = "The inner sizes must be equal. Batch axes, before the last two, broadcast."
    else:
        rule = "Shapes line up from the right. A 1, or a missing axis, stretches."
    return column([column(table, gap=2), text(rule, "prose", "muted")], gap=6)


def _remarks(facts: BroadcastFacts) -> list[str]:
    if facts.result is None:
        return [*(f"shape {shape}" for shape in facts.alignment.shapes), "none: it raises"]
    reads = ["a Python number" if each.is_number else f"read with stride {each.strides}" for each in facts.inputs]
    return [*reads, f"{facts.dtype}, in new memory: {counted(facts.nbytes, 'byte')}"]


def _size(facts: BroadcastFacts, side: int, dim: int, width: float) -> Box:
    """One size in the table of shapes. Side 2 is the result."""
    axis = facts.alignment.columns[dim]
    size = (*axis.sizes, axis.result)[side]
    if size is None and axis.role != "broadcast":
        return Box(width, 24)
    style = "clash" if axis.clashes else "ghost" if size is None or (side < 2 and axis.stretches(side)) else ""
    words = "×" if axis.clashes and side == 2 else "" if size is None else str(size)
    return cell(words, width, hue(side), Behavior((f"axis{dim}",), _about_axis(facts, axis), style=style))


def _about_axis(facts: BroadcastFacts, axis: Column) -> str:
    a, b = names = facts.alignment.names
    if axis.role != "broadcast":
        return ROLES[axis.role].format(a=a, b=b)
    if axis.clashes:
        return f"{a} has {axis.sizes[0]} here and {b} has {axis.sizes[1]}. Neither is 1, so neither can stretch."
    for name, size in zip(names, axis.sizes, strict=True):
        if size != axis.result:
            has = "has no axis here, which counts as size 1" if size is None else "has size 1 here"
            return f"{name} {has}, so it is read as size {axis.result}."
    return f"Both have size {axis.result} here, so their elements pair up."


def _key(prefix: str, index: Index) -> str:
    return prefix + "_".join(map(str, index))


class _Ties:
    """Each drawn element of the result has a key, and the cells that it reads carry that key too."""

    def __init__(self, facts: BroadcastFacts, result: Sample) -> None:
        self.alignment, self.sentences = facts.alignment, CellSentences(facts)
        self.keys: dict[tuple[int, Index], list[str]] = defaultdict(list)
        for each in result.cells():
            for side in (0, 1):
                met = self.alignment.met(side, each.index)
                axes = self.alignment.columns
                solid = tuple(0 if axis.stretches(side) else i for i, axis in zip(met, axes, strict=False))
                for place_read in {met, solid}:
                    self.keys[side, place_read].append(_key("r", each.index))

    def result(self, each: Cell) -> Behavior:
        is_unmeant = self.alignment.is_column_against_row and each.index[0] != each.index[1]
        return Behavior((_key("r", each.index),), self.sentences.of_result(each), style="faint" if is_unmeant else "")

    def input(self, side: int, each: Cell) -> Behavior:
        style = "ghost" if self.alignment.is_ghost(side, each.index) else ""
        if self.alignment.is_product:
            dim = self.alignment.inner_dim(side)
            return Behavior(tuple(self.keys[side, each.index[:dim] + each.index[dim + 1 :]]), style=style)
        return Behavior(tuple(self.keys[side, each.index]), self.sentences.of_input(side, each), style=style)


def _gradient(sentences: CellSentences, side: int, gradient: Gradient) -> Box:
    alignment, style = sentences.alignment, hue(side)

    def share(each: Cell) -> Behavior:
        key = _key(f"g{side}_", alignment.source(side, each.index))
        return Behavior((key,), sentences.of_share(side, each))

    def total(each: Cell) -> Behavior:
        return Behavior((_key(f"g{side}_", each.index),), sentences.of_gradient(side, gradient, each))

    name = alignment.names[side]
    grids = [_titled(f"grad({name})", style, gradient.summed, total)]
    if gradient.dims:
        grids.insert(0, _titled("shares", style, gradient.shares, share))
    shapes = f"{gradient.shares.shape} → {summing(gradient)} → {gradient.summed.shape}"
    sequel = shapes if gradient.dims else "Its shape was not stretched."
    heading = f"Each reading of {name} gets {gradient.formula}.  {sequel}"
    return column([paragraph(heading), _equation(grids, ["→"])], gap=6)
