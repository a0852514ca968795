"""A tensor as matrices of cells, with its indices along their edges and the name of each axis."""

import itertools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from tensorkit.drawing.grids import CELL_GAP, CELL_HEIGHT, cell_width, ellipsis, empty_cell
from tensorkit.drawing.svg import WIDTH, Box, Markup, column, flow, place, row, shortened, tag, text, text_width
from tensorkit.explain.inspect.footprints import Index
from tensorkit.explain.inspect.operands import Numbers
from tensorkit.explain.inspect.values import short_text
from tensorkit.explain.operation.facts import Shown

ROOM = WIDTH - 30  # Beside the name of the rows' axis.
INDEX_HEIGHT = 14

Axis: TypeAlias = list[int | None]  # None stands for indices left out. Padding is below 0 or past the end.
DrawCell: TypeAlias = Callable[[Index, str, float], Markup]  # From its index, its text and its width.


class Matrices:
    """`values` are the tensor's own, or its gradient."""

    def __init__(self, tensor: Shown, values: Numbers, draw_cell: DrawCell, is_crowded: bool) -> None:
        self.tensor, self.draw_cell = tensor, draw_cell
        self.window = tensor.window if values is tensor.values else None  # Padding has no gradient.
        self.rank = len(tensor.shape)
        self.rows: Axis = self._axis(-2) if self.rank > 1 else [0]
        self.columns: Axis = self._axis(-1) if self.rank > 0 else [0]
        self.margin = text_width(str(tensor.shape[-2] - 1), "small") + 4 if self.rank > 1 else 0
        self.padding = "-inf" if self.window and self.window.kind == "max_pool" else "0"
        numbers = {index: values[index] for index in tensor.drawn}
        write = _two_decimals if is_crowded and _suits_two_decimals(list(numbers.values())) else short_text
        self.texts = {index: write(number) for index, number in numbers.items()}
        self.width = cell_width([*self.texts.values(), self.padding])
        self.per_line = max(1, int((ROOM - self.margin) // (self.width + CELL_GAP)))

    def _axis(self, dim: int) -> Axis:
        size, kept = self.tensor.shape[dim], self.tensor.kept[dim]
        axis: Axis = []
        for previous, at in itertools.pairwise([-1, *kept, size]):
            if at > previous + 1:
                axis.append(None)
            if at < size:
                axis.append(at)
        if self.window and -dim <= len(self.window.size):
            before, after = min(self.window.before[dim], 8), min(self.window.after[dim], 8)
            axis = [*range(-before, 0), *axis, *range(size, size + after)]
        return axis

    def draw(self) -> Box:
        if not self.texts:
            return empty_cell("slot")
        prefixes = itertools.product(*self.tensor.kept[:-2])
        lines = [[*map(self._matrix, group)] for _, group in itertools.groupby(prefixes, lambda prefix: prefix[:-1])]
        if all(len(line) == 1 for line in lines):
            lines = [[line[0] for line in lines]]
        if any(len(kept) < size for kept, size in zip(self.tensor.kept[:-2], self.tensor.shape, strict=False)):
            lines[-1].append(ellipsis(height=lines[-1][-1].height))
        matrices = column([flow(line, ROOM, gap=10, leading=6) for line in lines], 6)
        if self.rank == 0:
            return matrices
        across = row([Box(self.margin, 0), self._axis_name(-1)])
        body = column([across, matrices])
        if self.rank == 1:
            return body
        down = self._axis_name(-2)
        top = across.height + INDEX_HEIGHT * (2 if self.rank > 2 else 1) + 2
        return place([(down, 0, top), (body, down.width + 4, 0)])

    def _axis_name(self, dim: int) -> Box:
        """With an arrow along the axis. Upright beside the index of a row, "dim" would seem to belong to that."""
        letter = self.tensor.letters[dim] if self.tensor.letters else ""
        if letter and dim == -2:
            return column([text(letter, "code", "bold"), text("↓", "code", "bold")])
        name = text(f"{letter} →", "code", "bold") if letter else text(f"dim {self.rank + dim} →", "small", "muted")
        if dim == -1:
            return name
        return Box(name.height, name.width, tag("g", name.markup, transform=f"translate({name.height} 0) rotate(90)"))

    def _matrix(self, prefix: Index) -> Box:
        """One that is too wide goes on below."""
        starts = range(0, len(self.columns), self.per_line)
        parts = column([self._part(prefix, self.columns[start : start + self.per_line]) for start in starts], 4)
        if not prefix:
            return parts
        letters = self.tensor.letters or ("",) * self.rank
        indices = [f"{letter}={at}" if letter else str(at) for letter, at in zip(letters, prefix, strict=False)]
        label = text(shortened(f"[{', '.join([*indices, ':', ':'])}]", 400, "small"), "small")
        return column([row([Box(self.margin, 0), label]), parts])

    def _part(self, prefix: Index, columns: Axis) -> Box:
        top = INDEX_HEIGHT if self.rank else 0
        pieces = []
        for down, i in enumerate(self.rows):
            y = top + down * (CELL_HEIGHT + CELL_GAP)
            if self.rank > 1:
                pieces.append((self._index(i, -2, self.margin - 2), 0.0, y + 5.0))
            for across, j in enumerate(columns):
                x = self.margin + across * (self.width + CELL_GAP)
                if self.rank and not down:
                    pieces.append((self._index(j, -1, self.width), x, 0))
                pieces.append((self._cell(prefix, i, j), x, y))
        return place(pieces)

    def _index(self, at: int | None, dim: int, width: float) -> Box:
        if at is None or not 0 <= at < self.tensor.shape[dim]:
            return Box(width, INDEX_HEIGHT)
        return Box(width, INDEX_HEIGHT, tag("text", str(at), style="small centred index", x=width / 2, y=10))

    def _cell(self, prefix: Index, i: int | None, j: int | None) -> Box:
        if i is None or j is None:
            return ellipsis(self.width, down=i is None and j is not None)
        index = (*prefix, i, j)[max(0, 2 - self.rank) :]
        return Box(self.width, CELL_HEIGHT, self.draw_cell(index, self.texts.get(index, self.padding), self.width))


def _suits_two_decimals(numbers: list[Any]) -> bool:
    """In a crowded picture they keep an image in one piece. Pointing at a cell gives more figures."""
    sizes = [abs(float(number)) for number in numbers if np.isfinite(number)]
    return any(not size.is_integer() for size in sizes) and 0.1 <= max(sizes) < 1000


def _two_decimals(number: Any) -> str:
    return f"{number:.2f}" if number else "0."
