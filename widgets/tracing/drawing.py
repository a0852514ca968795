"""Draws how things stood after a step: names, objects and storages, joined by arrows."""

from collections.abc import Sequence
from functools import cached_property

from tensorkit.core.strides import Geometry, is_contiguous
from tensorkit.drawing.grids import CELL_GAP, Behavior, cell, cell_width, ellipsis, grid, hue, name_tag
from tensorkit.drawing.svg import (
    WIDTH,
    Box,
    arrow,
    column,
    flow,
    framed,
    lines_of,
    paragraph,
    place,
    row,
    shortened,
    text,
)
from tensorkit.explain.inspect.storages import Location, StorageFacts
from tensorkit.explain.inspect.values import Cell
from tensorkit.explain.memory.text import Detail, Narrator
from tensorkit.explain.tracing.failures import NumberRow
from tensorkit.explain.tracing.scenes import Scene, Shelf, Thing
from tensorkit.explain.tracing.steps import Step
from tensorkit.explain.wording import counted, listed

from .compact import draw_rows

MOST_NAMES = 4  # On one object.
CARD_GAP = 18
SHELF_GAP = 20
PADDING = 8
NAME_ARROW, STORAGE_ARROW = 18, 28
NAME_HUES = (0, 3, 2, 6, 4)  # Orange is kept for what changed, and gray for what has no name.
PANEL_STYLES = {"new": "panel fresh", "written": "panel written", "": "panel"}


def draw_scene(step: Step, earlier: Scene, hues: dict[str, str], room: float) -> Box:
    """`hues` keeps each name's color from step to step. A drawing that is taller than `room` gives way to a table."""
    scene = step._scene
    before = {shelf.buffer: shelf for shelf in earlier.shelves}
    drawers = [_ShelfDrawer(shelf, before.get(shelf.buffer), hues, step.has_raised) for shelf in scene.shelves]
    lines = [_numbers(step._rows)] if step._rows else []
    big = [shelf for shelf in scene.shelves if not all(thing.reader.values.is_whole for thing in shelf.things)]
    grids = _side_by_side(drawers) if len(big) <= 1 else None  # The corners of many tensors tell little.
    if grids and grids.height <= room:
        lines.append(grids if drawers else text("No name holds a tensor or an array.", "prose", "muted"))
        notes = omissions(scene)
    else:
        drawers.sort(key=lambda drawer: _distance(drawer.shelf))
        lines.append(column([drawer.rows() for drawer in drawers], gap=4))
        notes = _left_out(scene)
    return column([*lines, *([paragraph(notes, WIDTH, "small", "muted")] if notes else [])], gap=10)


def _distance(shelf: Shelf) -> tuple[bool, bool]:
    """Nearest to the code comes what the step changed, then the variables, then members such as `self.fc.weight`."""
    return not shelf.status, all("." in thing.names[0] and thing.role != "temporary" for thing in shelf.things)


def _side_by_side(drawers: Sequence["_ShelfDrawer"]) -> Box:
    lines = []
    for line in lines_of([drawer.panel for drawer in drawers], WIDTH, SHELF_GAP):
        neighbors, drawers = drawers[: len(line)], drawers[len(line) :]
        height = max(drawer.cards.height for drawer in neighbors)
        lines.append(row([drawer.stacked(height) for drawer in neighbors], SHELF_GAP))
    return column(lines, gap=16)


def omissions(scene: Scene) -> str:
    cut = [thing.names[0] for shelf in scene.shelves for thing in shelf.things if not thing.reader.values.is_whole]
    return f"{f'Only the corners of {listed(cut)} are drawn.' if cut else ''} {_left_out(scene)}".strip()


def _left_out(scene: Scene) -> str:
    return f"There is no room for {listed(scene.left_out, 3)}." if scene.left_out else ""


def _numbers(rows: Sequence[NumberRow]) -> Box:
    """The numbers behind an error, lined up from the right."""
    labels = [text(shortened(each.label, 200)) for each in rows]
    indent = max(label.width for label in labels) + 12
    width = cell_width(str(number) for each in rows for number in each.numbers)
    room = WIDTH - indent - 2 * PADDING
    strips = []
    for each in rows:
        marks = (Behavior(style="wrong" if i in each.blamed else "") for i in range(len(each.numbers)))
        cells = [cell(str(number), width, "slot", mark) for number, mark in zip(each.numbers, marks, strict=True)]
        strips.append(flow(cells, room, CELL_GAP))
    right = indent + max(strip.width for strip in strips)
    lines = [
        place([(label, 0, 4), (strip, right - strip.width, 0)]) for label, strip in zip(labels, strips, strict=True)
    ]
    return framed(column(lines, gap=4), "blame", PADDING)


class _ShelfDrawer:
    """One storage's panel and the cards above it. Numbers that differ from those of `before` stand out."""

    def __init__(self, shelf: Shelf, before: Shelf | None, hues: dict[str, str], show_strides: bool) -> None:
        self.shelf, self.storage, self.hues, self.show_strides = shelf, shelf.storage, hues, show_strides
        self.narrator = Narrator(shelf.storage, Detail())
        self.before = before if shelf.status == "written" else None
        self.panel_style = PANEL_STYLES.get(shelf.status, "panel gone")

    @cached_property
    def each_card(self) -> list[Box]:
        return [self._card(thing) for thing in self.shelf.things]

    @cached_property
    def cards(self) -> Box:
        return flow(self.each_card, gap=CARD_GAP)

    def rows(self) -> Box:
        return draw_rows(self.shelf, self.panel_style, self._style, self._behavior)

    def stacked(self, cards_height: float) -> Box:
        """With an arrow from each object to its first element, or to the panel if that would cross other cells."""
        is_one_line = len(lines_of(self.each_card, WIDTH, CARD_GAP)) == 1
        top = cards_height + (STORAGE_ARROW if is_one_line else 10)
        whole = place([(self.cards, 0, 0), (self.panel, 0, top)])
        things = self.shelf.things if is_one_line else ()
        for thing in things:
            start, location = whole.anchors["object", thing.number], thing.reader.first_location
            rivals = [other for other in things if other.reader.first_location == location]
            x, y = whole.anchors.get(location, (start[0], top))
            x += (rivals.index(thing) - (len(rivals) - 1) / 2) * min(9, 24 / len(rivals))
            whole = whole.overlaid(arrow(start, (x, y), self._style(thing), cards_height + 2))
        return whole

    def _style(self, thing: Thing, name: str | None = None) -> str:
        if thing.role != "named":
            return f"hue7 {thing.role}"
        return self.hues.setdefault(name or thing.names[0], hue(NAME_HUES[len(self.hues) % len(NAME_HUES)]))

    def _card(self, thing: Thing) -> Box:
        names = thing.names[:MOST_NAMES]
        tags = [name_tag(name, self._style(thing, name)) for name in names]
        tags = [each.anchored(("name", i), each.width / 2, each.height) for i, each in enumerate(tags)]
        head = flow(tags, gap=6)
        cells = grid(thing.reader.values, self._style(thing), lambda item: self._behavior(thing, item))
        labels = column([paragraph(label, 200, "small", "muted") for label in self._labels(thing)])
        top = head.height + NAME_ARROW
        card = place([(head, 0, 0), (column([cells, labels], gap=4), 0, top)])
        for i, name in enumerate(names):
            x, y = card.anchors["name", i]
            if y == head.height:  # From a line above, it would cross another name.
                card = card.overlaid(arrow((x, y), (min(x, cells.width - 8), top - 1), self._style(thing, name), y))
        return card.anchored(("object", thing.number), 13, card.height + 2)

    def _labels(self, thing: Thing) -> list[str]:
        reader = thing.reader
        labels = [f"{'NumPy' if reader.is_numpy else 'tensor'} {reader.values.shape}"]
        if thing.role != "named":
            labels.append("temporary" if thing.role == "temporary" else "no name left")
        if len(thing.names) > MOST_NAMES:
            labels.append(f"and {counted(len(thing.names) - MOST_NAMES, 'more name')}")
        if reader.dtype != self.storage.dtype:
            labels.append(reader.dtype)
        elif reader.strides and (self.show_strides or not is_contiguous(Geometry(reader.values.shape, reader.strides))):
            labels.append(f"stride {reader.strides}")
        if reader.history:
            labels.append("requires grad" if reader.history == "leaf" else reader.history)
        if reader.version is not None and any(other.history for other in self.storage.readers):
            labels.append(f"version {reader.version}")
        return labels

    def _behavior(self, thing: Thing, item: Cell) -> Behavior:
        if thing.role == "left":
            return Behavior(style="ghost")
        earlier = (other for other in self.before.things if other.number == thing.number) if self.before else ()
        was = next((old for other in earlier for old in other.reader.values.cells() if old.index == item.index), item)
        say = self.narrator.about_element(thing.reader, item.index)
        return Behavior(
            keys=tuple(f"{self.storage.label}-{location}" for location in thing.reader.locations_of(item.index)),
            say=say if was == item else f"{say} This line changed it from {was.exact} to {item.exact}.",
            style="" if was == item else "changed",
        )

    @cached_property
    def panel(self) -> Box:
        storage, status = self.storage, self.shelf.status
        width = cell_width(location.text for location in storage.locations if location)
        locations = [self._location(location, width) if location else ellipsis() for location in storage.locations]
        first, *others = [row(line, CELL_GAP) for line in lines_of(locations, WIDTH - 2 * PADDING, CELL_GAP)] or [
            Box(0, 0)
        ]
        strips = [first, *(Box(strip.width, strip.height, strip.markup) for strip in others)]  # No arrow aims at these.
        room = max(first.width, self.cards.width - 2 * PADDING, 130)
        title = text(f"Storage {storage.label}{' · ' if status else ''}{status}", "small", "bold")
        caption = flow([title, text(_contents(storage), "small", "muted")], room, gap=8, leading=0)
        return framed(column([column(strips, CELL_GAP), caption], gap=6), self.panel_style, PADDING, self.cards.width)

    def _location(self, location: Location, width: float) -> Box:
        if all(thing.role == "left" for thing in self.shelf.things):
            behavior = Behavior(style="ghost")
        else:
            earlier = self.before.storage.locations if self.before else ()
            has_changed = any(
                old and old.position == location.position and old.text != location.text for old in earlier
            )
            key, say = f"{self.storage.label}-{location.position}", self.narrator.about_location(location.position)
            behavior = Behavior(keys=(key,), say=say, style="changed" if has_changed else "")
        return cell(location.text, width, "slot", behavior).anchored(location.position, width / 2, -1)


def _contents(storage: StorageFacts) -> str:
    length = f"{storage.length:,} × " if None in storage.locations else ""
    return f"{length}{storage.dtype or 'byte'}{'' if storage.device == 'cpu' else f' on {storage.device}'}"
