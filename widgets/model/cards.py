"""What is shown of the chosen box: its source line, its parameters, and its inputs and outputs as heat maps."""

from __future__ import annotations

from collections.abc import Sequence

from tensorkit.drawing.heat_maps import heat_map, legend, scale_of
from tensorkit.drawing.svg import Box, column, framed, paragraph, place, row, shortened, tag, text, text_width
from tensorkit.explain.model import text as words
from tensorkit.explain.model.axes.names import dim_name
from tensorkit.explain.model.facts import Line, ModelFacts, TensorFacts, Weight
from tensorkit.explain.model.numbers import Numbers
from tensorkit.explain.model.outline.linking import can_open, gives
from tensorkit.explain.model.outline.nodes import Node
from tensorkit.explain.wording import clipped, counted

from .boxes import Colors

CARD_WIDTH = 312
MOST_LINES, MOST_TENSORS = 6, 3
MAP_HEIGHT, LARGEST_CELL = 84, 16

Card = list[
    Box
]  # Pieces, one under another. A tensor's piece is shared by the box that makes it and those that use it.


class Cards:
    def __init__(self, facts: ModelFacts, colors: Colors) -> None:
        self.facts, self.colors = facts, colors
        self.drawn: dict[TensorFacts, Box] = {}

    def of(self, node: Node) -> list[Card]:
        cards = [[column([*self._about(node), *_parameters(node)], gap=7)]] if not node.tensors else []
        for role, tensors in self._tensors(node).items():
            for number, (name, tensor) in enumerate(tensors[:MOST_TENSORS], start=1):
                heading = role if len(tensors) == 1 else f"{role} {number} of {len(tensors)}"
                cards.append([_heading(heading, name), self._tensor(tensor)])
        return cards

    def _about(self, node: Node) -> list[Box]:
        name, kind = words.title(node)
        call, step = node.call, node.steps[0] if node.kind == "operation" or (node.steps and not node.inside) else None
        pieces = [_heading(kind, call.path if call and not node.copies else name)]
        pieces += [paragraph(call.settings, CARD_WIDTH, "small", "muted")] if call and call.settings else []
        pieces += _source(call.line, "Called at" if call.parent else "Defined at") if call else []
        if node.parts and not call:
            first = node.parts[0]
            pieces += _source(first.call.line if first.call else first.steps[0].line, "Starts at")
        if step and not can_open(node) and step.name != "identity":
            pieces += (
                _source(step.line, "Runs at" if call else "Called at")
                if not (call and call.line and call.is_layer)
                else []
            )
            pieces.append(paragraph(f"Operation: {step.code}", CARD_WIDTH, "small", "muted"))
        elif can_open(node) and not node.inside:
            pieces.append(paragraph("The model is too big to open this box here. Use view.choose(name).", CARD_WIDTH))
        return pieces

    def _tensors(self, node: Node) -> dict[str, list[tuple[str, TensorFacts]]]:
        if node.kind == "stored":
            return {"Stored tensor": [(each.name, each) for each in node.tensors.values()]}
        if node.tensors:
            return {node.kind.capitalize(): list(node.tensors.items())}
        if node.call and not node.copies:
            inputs, outputs = node.call.inputs, node.call.outputs
        elif node.kind == "operation":
            inputs, outputs = [each for each in node.steps[0].inputs if not each.weight], node.steps[0].outputs
        else:
            inputs, outputs = node.takes, gives(node, self.facts.root.outputs)
        return {"Input": [(each.name, each) for each in inputs], "Output": [("", each) for each in outputs]}

    def _tensor(self, tensor: TensorFacts) -> Box:
        if tensor not in self.drawn:
            pieces = [text(shortened(f"{tensor.shape}  {tensor.dtype}", CARD_WIDTH)), self._axes(tensor)]
            pieces += _heat_maps(tensor.numbers) if tensor.numbers and tensor.numbers.drawn_dims else []
            lines = [paragraph(line, CARD_WIDTH, "small") for line in words.statistics(tensor)]
            self.drawn[tensor] = column([*pieces, column(lines)], gap=5)
        return self.drawn[tensor]

    def _axes(self, tensor: TensorFacts) -> Box:
        """An arrow marks the axes that run down and across the heat map."""
        arrows = dict(zip(reversed(tensor.numbers.drawn_dims), "→↓", strict=False)) if tensor.numbers else {}
        digits, lines = len(str(max(tensor.shape, default=0))), []
        for at, (size, dim) in enumerate(zip(tensor.shape, tensor.dims, strict=True)):
            style = self.colors.style_of(dim)
            start = text(f"{arrows.get(at, ' ')} {size:>{digits}}", "small", style or "bold")
            name = paragraph(
                clipped(dim_name(dim, self.colors.names), 160), CARD_WIDTH - start.width - 8, "small", style
            )
            lines.append(row([start, name], gap=8))
        return column(lines)


def _heading(title: str, name: str) -> Box:
    first = text(shortened(title, CARD_WIDTH - 10, "prose"), "prose", "bold")
    left, rule = first.width + 10, Box(CARD_WIDTH, 1, tag("rect", style="rule", width=CARD_WIDTH, height=1))
    second = text(shortened(name, CARD_WIDTH - left), style="muted") if CARD_WIDTH - left > 30 else Box(0, 0)
    return place([(first, 0, 0), (second, CARD_WIDTH - second.width, 1.5), (rule, 0, 20)])


def _source(line: Line | None, verb: str) -> list[Box]:
    if not line:
        return []
    place_words = paragraph(f"{verb} {line.place}", CARD_WIDTH, "small", "muted")
    code = framed(paragraph(clipped(line.code, 200), CARD_WIDTH - 12, "small"), "note", 6, CARD_WIDTH)
    return [column([place_words, code], gap=3) if line.code else place_words]


def _parameters(node: Node) -> list[Box]:
    """Each tensor, or if there are many, each module that holds some."""
    groups = _grouped_weights(node)
    lines = [_weights_line(name, weights) for name, weights in list(groups.items())[:MOST_LINES]]
    if rest := [weight for weights in list(groups.values())[MOST_LINES:] for weight in weights]:
        lines.append(_ends(counted(len(rest), "more tensor"), f"{sum(each.size for each in rest):,}", "muted"))
    total = words.parameter_count(node.weights)
    return [column([paragraph(total[0].upper() + total[1:], CARD_WIDTH, "small", "bold"), *lines], gap=1)]


def _grouped_weights(node: Node) -> dict[str, list[Weight]]:
    own = (
        {weight: name for name, weight in reversed(node.call.weights.items())} if node.call and not node.copies else {}
    )
    names = {weight: own.get(weight, weight.names[0]) for weight in node.weights}
    if len(names) <= MOST_LINES:
        return {name: [weight] for weight, name in names.items()}
    paths = [name.split(".") for name in names.values()]
    depth = next((at for at, keys in enumerate(zip(*paths, strict=False)) if len(set(keys)) > 1), 0)
    groups: dict[str, list[Weight]] = {}
    for weight, path in zip(names, paths, strict=True):
        groups.setdefault(".".join(path[: depth + 1]), []).append(weight)
    return {name if len(weights) > 1 else names[weights[0]]: weights for name, weights in groups.items()}


def _weights_line(name: str, weights: list[Weight]) -> Box:
    shape = (
        f"({len(weights)} tensors)"
        if len(weights) > 1
        else "(lazy)"
        if weights[0].shape is None
        else str(weights[0].shape)
    )
    size = f"{sum(each.size for each in weights):,}"
    room = int((CARD_WIDTH - text_width(f" {shape}  {size}", "small")) / text_width("x", "small"))
    return _ends(f"{name if len(name) <= room else '…' + name[-max(1, room - 1) :]} {shape}", size)


def _ends(left: str, right: str, style: str = "") -> Box:
    end = text(right, "small", style)
    return place([(text(left, "small", style), 0, 0), (end, CARD_WIDTH - end.width, 0)])


def _heat_maps(numbers: Numbers) -> Sequence[Box]:
    count, rows, columns = numbers.matrices.shape
    scale, room = scale_of(numbers.matrices), (CARD_WIDTH - 6 * (count - 1)) / count
    across = min(LARGEST_CELL, room / columns)
    down = min(LARGEST_CELL, MAP_HEIGHT / rows, max(across, 16 / rows))
    across = min(across, down) if columns <= 1.5 * rows else across
    maps = row([heat_map(matrix, scale, across * columns, down * rows) for matrix in numbers.matrices], gap=6)
    key = legend(scale, numbers.matrices, width=56)
    which = [
        paragraph(line, CARD_WIDTH, "small", "muted")
        for line in (f"Drawn: tensor{numbers.index}", "Of the whole tensor:")
    ]
    return [maps, key, column(which)] if numbers.index else [maps, key]
