"""ModelView: a model's forward pass, as boxes that open."""

from __future__ import annotations

import difflib
from typing import Any, Self

from tensorkit.drawing.opening import Sheet, at_first
from tensorkit.drawing.still import Frame, svg_element
from tensorkit.drawing.svg import Box, column, row
from tensorkit.explain.model.axes.factors import InputAxis
from tensorkit.explain.model.facts import Call
from tensorkit.explain.model.listening import describe_model
from tensorkit.explain.model.outline.nodes import Node
from tensorkit.explain.model.text import plain_text, summary
from tensorkit.explain.wording import kind_of, listed

from ..picture import Picture
from .boxes import Colors
from .cards import Cards
from .checks import axis_names, check_call
from .drawing import ModelDrawing
from .first_view import first_view


class ModelView(Picture):
    """Run a model once and draw what it did: `ModelView(model, x)`. Click a box to open it and see its values.

    Every argument after the model goes to the model. The model, its inputs and the random state are left as they were.
    If the forward pass raises, the picture ends there and says why, and `view.error` is the exception.

    `ModelView(model, x).name_axes("batch time")` names the axes of the input, and `.choose("blocks.3.attn")` opens a
    module as a click would.
    """

    _stylesheets = ("model.css",)

    def __init__(self, model: Any, /, *inputs: Any, **keyword_inputs: Any) -> None:
        check_call(model, inputs, keyword_inputs)
        self._facts, self.error = describe_model(model, inputs, keyword_inputs)
        self._names: dict[InputAxis, str] = {}
        self._chosen: list[Call] = []
        super().__init__()
        self._draw()

    def name_axes(self, *in_order: str, **by_input: str) -> Self:
        """Name the axes of each input tensor, with one string for it: `name_axes("batch time", mask="time time")`.

        This is a method so that no name is taken from the model's own keyword arguments. It does not run the model.
        """
        self._names |= axis_names(self._facts.inputs, in_order, by_input)
        return self._draw()

    def choose(self, name: str) -> Self:
        """Open a module and show its details, in the still picture too. `name` is as `named_modules()` gives it.

        Of repeated blocks, the one that holds this module is then the one that is drawn.
        """
        if not isinstance(name, str):
            raise TypeError(f"choose() takes the name of a module, such as 'blocks.0', not {kind_of(name)}.")
        calls = {call.path: call for call in reversed(list(self._facts.root.walk())) if call.children}
        if name not in calls:
            nearest = difflib.get_close_matches(name, calls, cutoff=0) if len(calls) > 1 else []
            hint = f" The nearest names are {listed(list(map(repr, nearest)))}." if nearest else ""
            raise ValueError(f"The forward pass called no module named {name!r}.{hint}")
        self._chosen.append(calls[name])
        return self._draw()

    def _draw(self) -> Self:
        facts, colors = self._facts, Colors(self._facts.inputs, self._names)
        drawing, opened = first_view(facts, colors, self._chosen)
        cards, chosen = Cards(facts, colors), self._chosen_node(drawing.root)
        self._text = plain_text(facts, drawing.root)
        self._still = Frame(self._still_picture(drawing, opened, cards, chosen), summary(facts))
        self._send_drawing(drawing, Sheet(opened), cards, chosen)
        return self

    def _chosen_node(self, root: Node) -> Node | None:
        return next((node for node in root.walk() if node.call is self._chosen[-1]), None) if self._chosen else None

    def _still_picture(self, drawing: ModelDrawing, opened: set[str], cards: Cards, chosen: Node | None) -> Box:
        width, height, markup = drawing.draw(Sheet(opened, is_still=True), chosen)
        graph = Box(at_first(width), at_first(height), markup)
        return (
            row([graph, column([column(card, gap=6) for card in cards.of(chosen)], gap=14)], gap=16)
            if chosen
            else graph
        )

    def _send_drawing(self, drawing: ModelDrawing, sheet: Sheet, cards: Cards, chosen: Node | None) -> None:
        width, height, markup = drawing.draw(sheet)
        nodes = [node for node in drawing.root.walk() if node.kind not in ("entry", "exit")]
        numbers: dict[str, int] = {}
        details = {
            node.name: [
                [numbers.setdefault(svg_element(piece), len(numbers)) for piece in card] for card in cards.of(node)
            ]
            for node in nodes
        }
        failure = self._facts.failure
        failed = [
            node for node in nodes if failure and node.holds(failure.step) and (node.call or node.kind == "operation")
        ]
        layers = [node for node in failed if node.call and node.call.is_layer]
        opening = {
            **sheet.for_browser(width + 4, height + 4),
            "details": details,
            "pieces": list(map(str, numbers)),
            "chosen": chosen and chosen.name,
            "suggested": (layers or failed or [drawing.root])[-1].name,
        }
        svg = svg_element(Box(at_first(width), at_first(height), markup))
        self._send_scene(
            frames=[{"svg": str(svg), "sentence": self._still.sentence}], start=0, notice="", opening=opening
        )
