"""What is open at first: as much as fits on one screen."""

import math
from collections.abc import Sequence

from tensorkit.drawing.opening import Sheet, at_first
from tensorkit.drawing.svg import WIDTH
from tensorkit.explain.model.facts import Call, ModelFacts
from tensorkit.explain.model.outline.linking import MOST_INSIDE, outline
from tensorkit.explain.model.outline.nodes import Node, node_of
from tensorkit.explain.model.text import summary

from .boxes import Colors
from .drawing import ModelDrawing

# The widget is at most 900 pixels tall. This much is left by its border, its sentence and its controls.
HEIGHT_FOR_WORDS_AND_DRAWING = 800
LETTERS_IN_A_LINE, LINE_HEIGHT = 80, 18
WIDTH_BESIDE_DETAILS = 580
MOST_TRIES = 24


def first_view(facts: ModelFacts, colors: Colors, chosen: Sequence[Call]) -> tuple[ModelDrawing, set[str]]:
    """The drawing, and the names of its open boxes. The way to a failure is open, and to the `chosen` modules."""
    failed = [facts.failure.step] if facts.failure else []
    asked = [node_of(call).steps for call in chosen]
    height = HEIGHT_FOR_WORDS_AND_DRAWING - LINE_HEIGHT * max(2, math.ceil(len(summary(facts)) / LETTERS_IN_A_LINE))
    for most in MOST_INSIDE, 12, 10, 8, 6, 4, 3, 2:
        drawing = ModelDrawing(facts, outline(facts, most, [steps[0] for steps in reversed(asked)] + failed), colors)
        opened = {node.name for node in drawing.root.walk() if any(map(node.holds, failed)) and not _is_layer(node)}
        if _fits(drawing, opened, WIDTH, height):
            break
    around_failure = [node.name for node in drawing.root.walk() if node.name in opened]
    while around_failure and not _fits(drawing, opened, math.inf, height):  # It is nested too deeply to show at once.
        opened.remove(around_failure.pop())
    for steps in asked:
        opened |= {node.name for node in drawing.root.walk() if node.holds(steps[0]) and node.holds(steps[-1])}
    closed = [node for node in drawing.root.walk() if node.inside and not _is_layer(node) and node.name not in opened]
    for _ in range(MOST_TRIES):
        shown = _shown(drawing.root, opened)
        if not (node := max(filter(shown.__contains__, closed), key=lambda each: _interest(each, shown), default=None)):
            break
        closed.remove(node)
        if _fits(drawing, opened | {node.name}, WIDTH_BESIDE_DETAILS, height):
            opened.add(node.name)
    return drawing, opened


def _is_layer(node: Node) -> bool:
    return bool(node.call and node.call.is_layer)


def _shown(box: Node, opened: set[str], depth: int = 0) -> dict[Node, int]:
    found = dict.fromkeys(box.inside, depth)
    for node in box.inside:
        found |= _shown(node, opened, depth + 1) if node.name in opened else {}
    return found


def _interest(node: Node, depths: dict[Node, int]) -> tuple[bool, int, int]:
    """A repeated block is most of its model. After those, the outer boxes come first."""
    return bool(node.copies), -depths[node], len(node.steps)


def _fits(drawing: ModelDrawing, opened: set[str], most_width: float, most_height: float) -> bool:
    width, height, _ = drawing.draw(Sheet(opened, is_still=True))
    return at_first(width) <= most_width and at_first(height) <= most_height
