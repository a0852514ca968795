"""MemoryView: which tensors and arrays read the same memory."""

import json
import sys
from collections.abc import Mapping
from typing import Any

import traitlets

from tensorkit.drawing.still import Frame
from tensorkit.explain.inspect.autograd_state import with_gradients
from tensorkit.explain.inspect.footprints import Array, Index, footprint
from tensorkit.explain.inspect.values import is_readable
from tensorkit.explain.memory.edits import about_write
from tensorkit.explain.memory.facts import describe_memory
from tensorkit.explain.memory.inventory import Inventory, about_inventory, inventory_text, take_inventory
from tensorkit.explain.memory.members import with_members
from tensorkit.explain.memory.text import Detail, plain_text, summary

from ..argument_names import all_named
from ..following import notebook_variables, notify_followers
from ..picture import Picture, require_flag
from .drawing import draw_memory
from .table import draw_inventory
from .writing import write

TALLEST = 2400  # Pixels. Taller grids give way to a table.
TALLEST_FOR_MEMBERS = 900  # Of a module, a list or a dict, whose tensors were not asked for one by one.


class MemoryView(Picture):
    """Draw tensors and NumPy arrays above the storages that they read: `MemoryView(x, col=x[:, 1])`.

    An object goes by its keyword, or by the code that you passed. A module, a list or a dict stands for its tensors.
    Point at a cell to light it in every object that shares it. Click it to write to the real tensor.
    With no objects, it shows all the tensors and arrays that have a name where it is called.

    The picture shows the moment it was made, unless `live=True` makes it follow later writes.
    `strides=False` hides strides and offsets, and `versions=False` hides version counters.
    """

    _stylesheets = ("memory.css",)

    live = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self, /, *unnamed: object, live: bool = False, strides: bool = True, versions: bool = True, **objects: object
    ) -> None:
        require_flag("live", live)
        self._detail = Detail(require_flag("strides", strides), require_flag("versions", versions))
        self._named = all_named(sys._getframe(1), "MemoryView", unnamed, objects)
        self._scope: Mapping[str, object] = {} if self._named else sys._getframe(1).f_locals
        self._look()  # Before the widget exists, so that a wrong argument leaves nothing behind.
        super().__init__(_toggles={"live": "Follow later writes"})
        self._draw()
        self._watch_what_is_drawn()
        self.live = live

    def _objects(self) -> dict[str, Array]:
        return with_gradients(with_members(self._named) or _arrays_in(self._scope))

    def _look(self) -> None:
        objects = self._objects()
        self._facts = describe_memory(objects)
        self._inventory = self._inventory_if_crowded(objects)
        self._places = {name: footprint(objects[name]) for name in self._facts.names}

    def _inventory_if_crowded(self, objects: Mapping[str, Array]) -> Inventory | None:
        """Grids suit a tiny layer, but those of a real model would fill many screens."""
        given = with_members(self._named) or _arrays_in(self._scope)
        height = draw_memory(self._facts, self._detail).height
        has_members = not self._named.keys() <= given.keys()
        if height <= TALLEST and not (has_members and (self._facts.left_out or height > TALLEST_FOR_MEMBERS)):
            return None
        return take_inventory(given, gradients={name: objects[name] for name in objects if name not in given})

    def _draw(self) -> None:
        facts, detail = self._facts, self._detail
        if table := self._inventory:
            self._show([Frame(draw_inventory(table, detail), about_inventory(table))], inventory_text(table, detail))
            return
        frame = Frame(draw_memory(facts, detail), summary(facts, detail))
        self._show([frame], plain_text(facts, detail))

    @traitlets.observe("live")
    def _start_following(self, _change: object) -> None:
        if self.live and self.comm is not None:
            self._catch_up()

    def _after_cell(self) -> None:
        if self.live:
            self._catch_up()
        super()._after_cell()

    def _catch_up(self) -> None:
        before = self._facts, self._inventory
        try:
            self._look()
        except (TypeError, ValueError) as error:  # Raising would blame whichever cell happened to run last.
            self._refuse(f"The picture is out of date. {error}")
            return
        if (self._facts, self._inventory) != before or self._scene["is_refusal"]:
            self._draw()
        self._watch_what_is_drawn()

    def _watch_what_is_drawn(self) -> None:
        drawn = self._inventory.listed_names if self._inventory else self._facts.names
        self._watch({name: array for name, array in self._objects().items() if name in drawn})

    def _edit(self, target: str, typed: str) -> None:
        name, position, *_ = json.loads(target)
        try:
            self._write(name, tuple(position), typed)
        except (TypeError, ValueError) as error:
            self._refuse(f"{error} Nothing was written.")
        else:
            notify_followers()

    def _write(self, name: str, index: Index, typed: str) -> None:
        now = self._objects()
        if name not in now or footprint(now[name]) != self._places.get(name):
            self._catch_up()
            raise ValueError(f"{name} has changed its shape or its memory since it was drawn, so here it is afresh.")
        was_behind = describe_memory(now) != self._facts
        write(now[name], index, typed)
        self._catch_up()
        report = about_write(name, index, now, self._facts, self._bindings, notebook_variables())
        self._say(report + (" The picture has also caught up with your code." if was_behind else ""))

    def close(self) -> None:
        """Take the widget off the page, and let go of the tensors."""
        self._named, self._scope = {}, {}
        super().close()


def _arrays_in(scope: Mapping[str, Any]) -> dict[str, Array]:
    """The variables that can be drawn. Those that begin with an underscore are IPython's own."""
    return {name: value for name, value in scope.items() if not name.startswith("_") and is_readable(value)}
