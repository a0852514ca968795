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
from tensorkit.explain.memory.text import Detail, plain_text, summary

from ..following import notebook_variables, notify_followers
from ..picture import Picture, require_flag
from .drawing import draw_memory
from .writing import write


class MemoryView(Picture):
    """Draw tensors and NumPy arrays above the storages that they read: `MemoryView(x=x, col=x[:, 1])`.

    Point at a cell to light it in every object that shares it. Click it to write to the real tensor.
    With no objects, it shows all the tensors and arrays that have a name where it is called.

    The picture shows the moment it was made, unless `live=True` makes it follow later writes.
    `strides=False` hides strides and offsets, and `versions=False` hides version counters.
    """

    live = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self, /, *unnamed: Array, live: bool = False, strides: bool = True, versions: bool = True, **objects: Array
    ) -> None:
        if unnamed:
            raise TypeError("MemoryView needs a name for each object, as in MemoryView(x=x, row=x[0]).")
        require_flag("live", live)
        self._detail = Detail(require_flag("strides", strides), require_flag("versions", versions))
        self._named: Mapping[str, Array] = objects
        self._scope: Mapping[str, object] = {} if objects else sys._getframe(1).f_locals
        self._look()  # Before the widget exists, so that a wrong argument leaves nothing behind.
        super().__init__(_toggles={"live": "Follow later writes"})
        self._draw()
        self._watch(self._objects())
        self.live = live

    def _objects(self) -> dict[str, Array]:
        return with_gradients(self._named or _arrays_in(self._scope))

    def _look(self) -> None:
        objects = self._objects()
        self._facts = describe_memory(objects)
        self._places = {name: footprint(array) for name, array in objects.items()}

    def _draw(self) -> None:
        facts, detail = self._facts, self._detail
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
        before = self._facts
        try:
            self._look()
        except (TypeError, ValueError) as error:  # Raising would blame whichever cell happened to run last.
            self._refuse(f"The picture is out of date. {error}")
            return
        if self._facts != before or self._scene["is_refusal"]:
            self._draw()
        self._watch(self._objects())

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
