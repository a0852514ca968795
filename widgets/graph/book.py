"""The pages of a graph, each drawn when it is first wanted, and the numbers that can be read on them.

A page's key is the path to it: "" is the whole graph, and "/2/0" is inside card 0 of what is inside card 2.
"""

import base64
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tensorkit.explain.graph.facts import Card, Graph
from tensorkit.explain.graph.pages.arranging import Arranger
from tensorkit.explain.graph.pages.paging import Page
from tensorkit.explain.graph.pages.story import tell_story
from tensorkit.explain.graph.pages.text import value_word
from tensorkit.explain.recording.replay.readings import Reading

from .drawing import GraphDrawing

MOST_RESULTS = 4  # Of one card, whose elements can be read.


class Extract(NamedTuple):
    """How much is sent before the browser asks for it."""

    cards: float
    numbers: int


FOR_A_NOTEBOOK = Extract(cards=40, numbers=3000)
FOR_A_FILE = Extract(cards=math.inf, numbers=2_000_000)


class DrawnPage:
    def __init__(self, book: "Book", key: str, page: Page, trail: Sequence[tuple[str, str]], is_flat: bool) -> None:
        self.book, self.graph, self.groups, self.trail = book, page.graph, page.groups, trail
        self.opens = {number: f"{key}/{number}" for number in page.groups}
        self.moments = tell_story(self.graph)
        self.is_flat = is_flat
        self.tensors = {
            f"card{n}": list(_tensors_of(self.graph, card))
            for n, card in enumerate(self.graph.cards)
            if n not in self.groups
        }
        for number, link in enumerate(self.graph.links):
            if link.fitted:
                user, source = self.graph.cards[link.user].title, self.graph.label(link.source, link.place)
                self.tensors[f"link{number}"] = [(f"The gradient that {user} sends to {source}", link.fitted)]

    @cached_property
    def drawing(self) -> GraphDrawing:
        return GraphDrawing(self.graph, self.moments, self.opens, self.is_flat)

    @cached_property
    def sent(self) -> dict[str, Any]:
        """Frames differ in a few cards, so each piece is sent once and a frame lists its pieces by number."""
        book, drawing = self.book, self.drawing
        numbers: dict[str, int] = {}
        frames = [
            {
                "pieces": [numbers.setdefault(piece, len(numbers)) for piece in drawing.pieces(moment)],
                "sentence": "\n".join([*moment.sentences, book.note]).strip(),
                "focus": drawing.center_of(moment.focus),
            }
            for moment in self.moments
        ]
        return {
            "frames": frames,
            "pieces": list(map(str, numbers)),
            "size": [drawing.layout.width + 8, drawing.layout.height + 8],
            "trail": self.trail,
            "tensors": {part: [book.entry(*each) for each in tensors] for part, tensors in self.tensors.items()},
        }


class Book:
    def __init__(self, graph: Graph, limit: int | None, note: str) -> None:
        self.graph, self.note, self.arranger = graph, note, Arranger(graph)
        self.readings: dict[Reading, str] = {}  # Each with its key.
        page = Page(graph, self.arranger.first_page(limit))
        is_flat = limit is not None and graph.operation_count <= limit
        self.first = DrawnPage(self, "", page, [("", "whole graph")], is_flat)
        self.pages = {"": self.first}

    def page(self, key: str) -> DrawnPage | None:
        if key not in self.pages:
            outer = self.page(key.rpartition("/")[0])
            number = next((n for n, each in outer.opens.items() if each == key), None) if outer else None
            if outer is None or number is None:
                return None
            group, card = outer.groups[number], outer.graph.cards[number]
            page = Page(self.graph, self.arranger.inside(group), group, card)
            self.pages[key] = DrawnPage(self, key, page, [*outer.trail, (key, card.title)], is_flat=False)
        return self.pages[key]

    def entry(self, title: str, reading: Reading) -> dict[str, object]:
        key = None if reading.numbers is None else self.readings.setdefault(reading, str(len(self.readings)))
        return {"title": title, "shape": reading.shape, "key": key, "summary": None if key else str(reading)}

    def nearest_pages(self, most_cards: float = math.inf) -> list[DrawnPage]:
        pages, keys, cards = [self.first], list(self.first.opens.values()), 0
        for key in keys:  # which grows as we go
            if cards < most_cards and (page := self.page(key)):
                pages.append(page)
                keys += page.opens.values()
                cards += len(page.graph.cards)
        return pages

    def extract(self, most: Extract) -> dict[str, object]:
        """The pages nearest to the first, and the smallest tensors on them."""
        pages = self.nearest_pages(most.cards)
        sent = {page.trail[-1][0]: page.sent for page in pages[1:]}
        return {"pages": sent, "numbers": self.numbers_on(pages, most.numbers)}

    def numbers_on(self, pages: Sequence[DrawnPage], room: int) -> dict[str, object]:
        readings = dict.fromkeys(each for page in pages for tensors in page.tensors.values() for _, each in tensors)
        numbers: dict[str, object] = {}
        for reading in sorted(readings, key=lambda each: math.prod(each.shape)):
            if reading in self.readings and (room := room - math.prod(reading.shape)) >= 0:
                numbers[self.readings[reading]] = _encoded(reading)
        return numbers

    def answer(self, kind: str, key: str) -> dict[str, object] | None:
        if kind == "page" and (page := self.page(key)):
            return {"pages": {key: page.sent}, "numbers": self.numbers_on([page], FOR_A_NOTEBOOK.numbers)}
        wanted = {each: _encoded(reading) for reading, each in self.readings.items() if each in key.split()}
        return {"pages": {}, "numbers": wanted} if kind == "numbers" and wanted else None


def _tensors_of(graph: Graph, card: Card) -> Iterator[tuple[str, Reading]]:
    for value in list(card.values.values())[:MOST_RESULTS]:
        if value.reading:
            yield value.label + {"value": ""}.get(value_word(value), f" ({value_word(value)})"), value.reading
        if value.total:
            yield f"The gradient of {value.label} in this pass", value.total
        if graph.source != "recording" and value.grad:
            yield f"{value.label}.grad", value.grad
        if card.step and (after := card.step.grad_after) and after is not value.total:
            when = "with the dry run's gradient added" if graph.source == "dry run" else "after the pass"
            yield f"{value.label}.grad {when}", after


def _encoded(reading: Reading) -> list[object]:
    """The width of each number in bytes, and their bytes. JSON has no nan, and is three times as long."""
    assert reading.numbers is not None
    width = 4 if reading.numbers.dtype.kind == "f" and reading.numbers.dtype.itemsize <= 4 else 8
    return [width, base64.b64encode(reading.numbers.astype(f"<f{width}").tobytes()).decode()]
