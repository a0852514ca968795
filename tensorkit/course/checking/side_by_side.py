"""The picture under a wrong answer: the arguments, then the learner's values beside the target."""

from collections.abc import Sequence

from ...drawing.grids import Behavior, grid, hue, name_tag
from ...drawing.still import Frame, image_html
from ...drawing.svg import Box, column, flow, footnoted, paragraph, text
from ...explain.inspect.values import Cell, Sample

GIVEN, YOURS, TARGET = hue(7), hue(1), hue(2)


def side_by_side(given: Sequence[tuple[str, Sample | str]], results: Sequence[tuple[str, Sample]], note: str) -> str:
    """An `<img>` of the arguments, and of the pair of `results` if there is one."""
    cards = [
        column([name_tag(name, GIVEN), paragraph(value, 200, "code")], gap=10)
        if isinstance(value, str)
        else _card(name, GIVEN, value, grid(value, GIVEN))
        for name, value in given
    ]
    if results:
        cards.append(_pair(*results[0], *results[1]))
    description = "Your result beside the target." if results else "The input on which your answer fails."
    return image_html(Frame(footnoted(flow(cards, gap=36), note)), description)


def _pair(your_label: str, yours: Sample, target_label: str, target: Sample) -> Box:
    """The cells that differ from the target's stand out."""
    wanted = {cell.index: cell.text for cell in target.cells()} if yours.shape == target.shape else {}

    def mark(cell: Cell) -> Behavior:
        return Behavior(style="" if wanted.get(cell.index, cell.text) == cell.text else "wrong")

    cards = [
        _card(your_label, YOURS, yours, grid(yours, YOURS, mark)),
        _card(target_label, TARGET, target, grid(target, TARGET)),
    ]
    return flow(cards, gap=22)


def _card(name: str, style: str, values: Sample, cells: Box) -> Box:
    return column([name_tag(name, style), cells, text(f"shape {values.shape}", style="muted")], gap=6)
