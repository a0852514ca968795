"""One tab of an OperationView: the inputs, an arrow, and the results."""

import itertools
from collections.abc import Iterable, Mapping

from tensorkit.drawing.grids import CELL_HEIGHT, hue, name_tag
from tensorkit.drawing.svg import WIDTH, Box, Markup, column, flow, lines_of, paragraph, row, shortened, tag, text
from tensorkit.explain.operation.facts import OperationFacts, Place, Shown
from tensorkit.explain.operation.sentences.overview import footnotes
from tensorkit.explain.operation.sentences.pointing import Pointed
from tensorkit.explain.operation.windows import is_inside
from tensorkit.explain.wording import clipped, listed

from .matrices import Matrices

GAP = 16
MOST_CELLS_IN_FULL = 60  # With more, numbers are written shorter.
RESULT_HUE = 2
INPUT_HUES = (0, 1, 3, 6, 4, 7)  # Not the result's, and none that is near the yellow of a lit cell.


class Drawing:
    def __init__(self, facts: OperationFacts, cells: Mapping[Place, Pointed], is_backward: bool) -> None:
        self.facts, self.cells, self.is_backward = facts, cells, is_backward
        self._numbers = {place: number for number, place in enumerate(cells)}
        self._pointed: Place | None = None
        self._is_crowded = sum(len(tensor.drawn) for tensor in facts.tensors) > MOST_CELLS_IN_FULL
        sources = {origin.copy_of[0] for origin in facts.origins.values() if origin.copy_of}
        self._colors_copies = len(sources) > 1 and not is_backward

    def draw(self, pointed: Place | None = None) -> Box:
        """With a cell `pointed` at, it is a still picture."""
        self._pointed = pointed
        facts = self.facts
        if self.is_backward and facts.no_backward:
            return self._title()
        boxes = [self._tensor(at, tensor) for at, tensor in enumerate(facts.tensors)]
        inputs, results = boxes[: len(facts.inputs)], boxes[len(facts.inputs) :]
        arrow = _arrow("left" if self.is_backward else "right", min(66, results[0].height - 12))
        ending = row([arrow, *results], GAP)
        if not inputs or len(lines_of([*inputs, ending], WIDTH, GAP)) == len(lines_of(inputs, WIDTH, GAP)):
            body = flow([*inputs, ending] if inputs else results, gap=GAP, leading=14)
        else:
            arrow = _arrow("up" if self.is_backward else "down")
            body = column([flow(inputs, gap=GAP, leading=14), arrow, flow(results, gap=GAP, leading=14)], 6)
        notes = [paragraph(note, style="muted") for note in footnotes(facts)]
        return column([self._title(), body, *notes], 12)

    def _title(self) -> Box:
        facts = self.facts
        lines = [paragraph(clipped(facts.call, 170), font="code", style="bold")]
        if len(facts.operations) > 1:
            lines.append(paragraph(f"runs {listed(facts.operations, 12)}", font="small", style="muted"))
        return column(lines, 2)

    def _hue(self, at: int) -> str:
        return hue(RESULT_HUE if self.facts.tensors[at].is_result else INPUT_HUES[at % len(INPUT_HUES)])

    def _tensor(self, at: int, tensor: Shown) -> Box:
        values = tensor.gradient if self.is_backward else tensor.values
        is_gradient = self.is_backward and values is not None
        name = f"gradient of {tensor.name}" if tensor.is_result else f"{tensor.name}.grad"
        details = [str(tensor.shape), tensor.dtype * (tensor.dtype != "float32")]
        about = text(shortened(" ".join(filter(None, details)), 400, "small"), "small", "muted")
        header = row([name_tag(name if is_gradient else tensor.name, self._hue(at)), about], 6, align=0.5)
        if values is None:
            return column([header, paragraph(f"No gradient: {tensor.no_gradient}.", 170, style="muted")], 6)
        draw_cell = lambda index, words, width: self._cell((at, index), words, width)
        parts = [header, Matrices(tensor, values, draw_cell, self._is_crowded).draw()]
        if not tensor.is_whole:
            parts.append(text(f"{len(tensor.drawn):,} of {values.size:,} elements are drawn", "small", "muted"))
        return column(parts, 4)

    def _cell(self, place: Place, words: str, width: float) -> Markup:
        origin = self.facts.origins.get(place)
        color = self._hue(origin.copy_of[0] if self._colors_copies and origin and origin.copy_of else place[0])
        is_padding = not is_inside(place[1], self.facts.tensors[place[0]].shape)
        styles = ["cell", "slot ghost" if is_padding else color, *self._lighting(place)]
        shapes = tag("rect", width=width, height=CELL_HEIGHT, rx=3), tag("text", words, style="code", x=width / 2, y=16)
        if self._pointed or not (pointed := self.cells.get(place)):
            return tag("g", *shapes, style=" ".join(styles))
        return tag(
            "g",
            *shapes,
            style=" ".join(styles),
            data_cell=self._numbers[place],
            data_result=1 if self.facts.tensors[place[0]].is_result else None,
            data_lit=self._ranges(pointed.lit),
            data_pale=self._ranges(pointed.pale),
            data_say=pointed.say,
        )

    def _lighting(self, place: Place) -> list[str]:
        if not self._pointed:
            return []
        if place == self._pointed:
            return ["lit", "pointed"]
        pointed = self.cells[self._pointed]
        return ["lit"] * (place in pointed.lit) + ["pale"] * (place in pointed.pale)

    def _ranges(self, places: Iterable[Place]) -> str | None:
        """The numbers of these cells, as links.js reads them: "0-3 8"."""
        numbers = sorted(self._numbers[place] for place in places if place in self._numbers)
        ranges = []
        for _, group in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            run = [number for _, number in group]
            ranges.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
        return " ".join(ranges) or None


def _arrow(direction: str, y: float = 12) -> Box:
    angle = {"right": 0, "down": 90, "left": 180, "up": 270}[direction]
    x = 12 if direction in ("left", "right") else 60
    shapes = tag("path", style="shaft", d="M-11 0H4"), tag("path", style="solid", d="M12 0l-10 -5v10z")
    return Box(x + 12, y + 12, tag("g", *shapes, style="slot", transform=f"translate({x} {y}) rotate({angle})"))
