"""Draws the memory facts: each object's grid above the storage that it reads."""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from tensorkit.drawing.grids import CELL_GAP, Behavior, cell, cell_width, ellipsis, grid, hue, name_tag
from tensorkit.drawing.svg import (
    WIDTH,
    Box,
    Markup,
    arrow,
    column,
    flow,
    framed,
    lines_of,
    paragraph,
    place,
    row,
    shortened,
    tag,
    text,
    text_width,
)
from tensorkit.explain.inspect.footprints import Groups
from tensorkit.explain.inspect.storages import Location, Reader, StorageFacts
from tensorkit.explain.inspect.values import Cell
from tensorkit.explain.memory.facts import MemoryFacts
from tensorkit.explain.memory.text import Detail, Narrator, link_rows, reader_labels, storage_labels

CARD_GAP = 22
GROUP_GAP = 26
ARROW_ROOM = 36
BAR_HEIGHT = 14
PADDING = 10
LINK_STYLES = {"memory": "tie", "version counter": "tie dashed", "graph": "tie dotted"}


@dataclass(frozen=True)
class Group:
    """A storage's panel, and the cards of its readers that go above it."""

    cards: Box
    panel: Box
    pointing: Sequence[Reader]  # The readers that get an arrow.


def draw_memory(facts: MemoryFacts, detail: Detail) -> Box:
    hues = {name: hue(number) for number, name in enumerate(facts.names)}
    groups = [_group(Narrator(storage, detail), hues) for storage in facts.storages]
    lines = []
    for panels in lines_of([group.panel for group in groups], WIDTH, GROUP_GAP):
        neighbors, groups = groups[: len(panels)], groups[len(panels) :]
        cards_height = max(group.cards.height for group in neighbors)
        lines.append(row([_stacked(group, cards_height, hues) for group in neighbors], GROUP_GAP))
    if ties := link_rows(facts, detail):
        lines.append(_links(ties, hues, in_doubt=facts.links.doubts if facts.links else ()))
    return column(lines, gap=18)


def _group(narrator: Narrator, hues: Mapping[str, str]) -> Group:
    readers = narrator.storage.readers
    each = [_card(reader, narrator, hues[reader.name]) for reader in readers]
    cards = flow(each, gap=CARD_GAP)
    strips = _strips(narrator, hues, cards.width - 2 * PADDING)
    room = max(0, cards.width - 2 * PADDING, *(strip.width for strip in strips))
    title, *details = storage_labels(narrator.storage)
    caption = flow([text(title, "small", "bold"), text(" · ".join(details), "small", "muted")], room, gap=8, leading=0)
    panel = framed(column([*strips, caption], gap=8), padding=PADDING, least_width=cards.width)
    # Once the cards or the locations wrap, arrows would run across them. The bars still say who reads what.
    is_clear = len(strips) == 1 and len(lines_of(each, WIDTH, CARD_GAP)) == 1
    aimed = [reader for reader in readers if reader.values.blocks and reader.first_location in panel.anchors]
    return Group(cards, panel, aimed if is_clear else [])


def _stacked(group: Group, cards_height: float, hues: Mapping[str, str]) -> Box:
    """The cards over the panel, with an arrow from each to its first element. Arrows that meet fan out."""
    whole = place([(group.cards, 0, 0), (group.panel, 0, cards_height + (ARROW_ROOM if group.pointing else 10))])
    for reader in group.pointing:
        rivals = [other.name for other in group.pointing if other.first_location == reader.first_location]
        x, y = whole.anchors[reader.first_location]
        x += (rivals.index(reader.name) - (len(rivals) - 1) / 2) * min(11, 30 / len(rivals))
        whole = whole.overlaid(arrow(whole.anchors[reader.name], (x, y), hues[reader.name], cards_height + 2))
    return whole


def _key(storage: StorageFacts, position: int) -> str:
    return f"{storage.label}{position}"


def _card(reader: Reader, narrator: Narrator, style: str) -> Box:
    first_on: dict[int, Cell] = {}

    def behave(item: Cell) -> Behavior:
        locations = reader.locations_of(item.index)
        return Behavior(
            keys=tuple(_key(narrator.storage, location) for location in locations),
            say=narrator.about_element(reader, item.index),
            edit=json.dumps([reader.name, item.index]),
            value=item.exact,
            style="" if first_on.setdefault(locations.start, item) is item else "ghost",
        )

    lines = reader_labels(reader, narrator.storage, narrator.detail)
    labels = column([paragraph(line, 320, "code", "muted") for line in lines])
    card = column([name_tag(reader.name, style), grid(reader.values, style, behave), labels], gap=6)
    return card.anchored(reader.name, 14, card.height + 2)


def _strips(narrator: Narrator, hues: Mapping[str, str], room: float) -> list[Box]:
    """The locations in a line, or in several, each over a bar for every object that reads it."""
    storage = narrator.storage
    names = [text(shortened(reader.name, 121, "small"), "small") for reader in storage.readers]
    gutter = max(name.width for name in names)
    legend = place((name, gutter - name.width, BAR_HEIGHT * i) for i, name in enumerate(names))
    locations = [location for location in storage.locations if location]
    width = max(
        cell_width(location.text for location in locations), round(text_width(str(storage.length - 1), "small")) + 6
    )
    width = max(width, min(48, int((room - gutter - 6) / max(1, len(storage.locations))) - CELL_GAP))  # Use spare room.
    columns = [_location(location, width, narrator, hues) if location else ellipsis() for location in storage.locations]
    lines = lines_of(columns, WIDTH - 2 * PADDING - gutter - 6, CELL_GAP)
    height = max((box.height for box in columns), default=0)
    return [place([(legend, 0, height - legend.height), (row(line, CELL_GAP), gutter + 6, 0)]) for line in lines]


def _location(location: Location, width: float, narrator: Narrator, hues: Mapping[str, str]) -> Box:
    behavior = Behavior(
        keys=(_key(narrator.storage, location.position),), say=narrator.about_location(location.position)
    )
    if element := _element_in(narrator.storage, location):
        name, item = element
        behavior = replace(behavior, edit=json.dumps([name, item.index, "in the storage"]), value=item.exact)
    position = tag("text", str(location.position), style="small muted centred", x=width / 2, y=12)
    bars = [
        Box(width, BAR_HEIGHT, _bar(width, hues[reader.name]) if reader.name in location.readers else Markup())
        for reader in narrator.storage.readers
    ]
    whole = column([cell(location.text, width, "slot", behavior), Box(width, 15, position), *bars])
    return whole.anchored(location.position, width / 2, -1)


def _element_in(storage: StorageFacts, location: Location) -> tuple[str, Cell] | None:
    """An element through which the location can be written."""
    for reader in storage.readers:
        if reader.dtype == storage.dtype and reader.name in location.readers:
            for item in reader.values.cells():
                if location.position in reader.locations_of(item.index):
                    return reader.name, item
    return None


def _bar(width: float, style: str) -> Markup:
    return tag("rect", style=f"solid {style}", y=3.5, width=width, height=7, rx=2)


def _links(ties: Mapping[str, Groups], hues: Mapping[str, str], in_doubt: Container[str]) -> Box:
    """A line for each kind of tie, in which the names that it holds together are joined."""
    indent = 160
    room = WIDTH - 2 * PADDING - indent

    def chain(names: Sequence[str], tie: str, is_first: bool) -> Box:
        joint = Box(24, 20, tag("path", style=LINK_STYLES[tie], d="M0 10h24"))
        first, *others = (name_tag(name, hues[name]) for name in names)
        if not is_first:  # With only a gap between them, two names after "same graph" seem to be in one.
            sign = "?" if tie in in_doubt else "≠"
            first = row([text(sign, style="muted"), first], gap=10, align=0.5)
        return flow([first, *(row([joint, other]) for other in others)], room)

    lines = []
    for tie, groups in ties.items():
        chains = flow([chain(names, tie, i == 0) for i, names in enumerate(groups)], room, gap=10)
        lines.append(place([(text(f"same {tie}", style="muted"), 0, 2), (chains, indent, 0)]))
    return framed(column(lines, gap=8), padding=PADDING)
