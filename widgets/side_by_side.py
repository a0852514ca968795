"""The picture under a wrong answer: the arguments, then the learner's result beside the target."""

from collections.abc import Sequence

from tensorkit.explain.values import Cell, Sample

from .grids import Behaviour, grid, hue, name_tag
from .still import Frame, image_html
from .svg import Box, column, flow, footnoted, paragraph, text

GIVEN, YOURS, TARGET = hue(7), hue(1), hue(2)


def side_by_side(given: Sequence[tuple[str, Sample | str]], yours: Sample, target: Sample, note: str = "") -> str:
    """An `<img>` in which the cells that differ from the target's stand out."""
    wanted = {cell.index: cell.text for cell in target.cells()} if yours.shape == target.shape else {}

    def mark(cell: Cell) -> Behaviour:
        return Behaviour(style="" if wanted.get(cell.index, cell.text) == cell.text else "wrong")

    arguments = [
        column([name_tag(name, GIVEN), paragraph(value, 200, "code")], gap=10)
        if isinstance(value, str)
        else _card(name, GIVEN, value, grid(value, GIVEN))
        for name, value in given
    ]
    results = [
        _card("yours", YOURS, yours, grid(yours, YOURS, mark)),
        _card("target", TARGET, target, grid(target, TARGET)),
    ]
    drawing = footnoted(flow([*arguments, flow(results, gap=22)], gap=36), note)
    return image_html(Frame(drawing), "Your result beside the target.")


def _card(name: str, style: str, values: Sample, cells: Box) -> Box:
    return column([name_tag(name, style), cells, text(f"shape {values.shape}", style="muted")], gap=6)
