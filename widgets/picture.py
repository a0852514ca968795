"""The base of every widget. Python draws the frames once; the browser only lights, steps and takes edits."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

import anywidget
import traitlets

from tensorkit.drawing.still import Frame, image_html, standalone_svg, svg_element
from tensorkit.drawing.svg import Box, footnoted
from tensorkit.explain.inspect.bindings import Bindings

from .following import follow, notebook_variables, unfollow
from .saved import saved_html
from .slides import checked_path, page_html, write_whole
from .static_files import joined
from .suggestions import refuse_what_another_wants

SCRIPTS = (
    "controls",
    "keys",
    "pointing",
    "links",
    "editing",
    "camera",
    "opening",
    "kernel",
    "elements",
    "pages",
    "stride_forms",
    "attention",
    "iterations",
    "panels",
    "call_stepper",
    "picture",
)

_static = False


def static_pictures(enabled: bool = True) -> None:
    """From now on show every widget as a still picture, for front ends where widgets fail. Pass False to undo it."""
    global _static
    _static = require_flag("enabled", enabled)


def require_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{name}= is an option that takes True or False, not a value of type {type(value).__name__}.")
    return value


class Picture(anywidget.AnyWidget):
    """A widget that also has a text form and a still picture. A subclass draws its frames and calls `_show`."""

    # anywidget takes a single module, which cannot import its neighbors.
    _esm = re.sub(r"(?m)^import .*", "", joined(f"{name}.js" for name in SCRIPTS))
    _css = joined(["theme.css", "picture.css", "panels.css"])

    _stylesheets: tuple[str, ...] = ()  # The files in its own folder that a subclass needs besides, live and still.

    _gpu_note = ""  # Goes under every frame of a picture that does not otherwise say where its tensors are.

    _most_saved_bytes: int | None = None  # In place of the limit in saved.py.

    _ipython_display_ = None  # ipywidgets 7 has one, which would leave out the still picture.

    _scene = traitlets.Dict().tag(sync=True)
    _toggles = traitlets.Dict().tag(sync=True)  # A button for each of these synced Bool traits: {name: label}.
    _moved_on = traitlets.Unicode().tag(sync=True)  # Says which of the names have been reassigned or deleted.

    def __new__(cls, /, *args: Any, **keywords: Any) -> Self:
        refuse_what_another_wants(cls.__name__, args, keywords)
        widget: Self = super().__new__(cls)
        return widget

    def __init__(self, **traits: Any) -> None:
        self._still = Frame(Box(0, 0))
        self._text = ""
        self._bindings = Bindings()
        self._css = f"{self._css}\n{joined(self._stylesheets)}"
        super().__init__(**traits)
        self.on_msg(self._receive)

    def _show(self, frames: Sequence[Frame], text: str, *, start: int = 0) -> None:
        """Replace the picture. With several frames it gets a stepper, and frame `start` is also the still picture.

        `text` is the form that nbval compares: it states the facts, and holds nothing that changes from run to run.
        """
        if self._gpu_note:
            frames = [Frame(footnoted(frame.drawing, self._gpu_note), frame.sentence) for frame in frames]
            text += f"\n{self._gpu_note}"
        self._still, self._text = frames[start], text
        drawn = [{"svg": str(svg_element(frame.drawing)), "sentence": frame.sentence} for frame in frames]
        self._send_scene(frames=drawn, start=start % len(frames), notice="", is_refusal=False)

    def _say(self, notice: str) -> None:
        """Show a sentence under the picture, until the learner points at something else."""
        self._send_scene(notice=notice, is_refusal=False)

    def _refuse(self, notice: str) -> None:
        """Say what went wrong. It stays beside the controls until the learner tries something else."""
        self._send_scene(notice=notice, is_refusal=True)

    def _watch(self, drawn: Mapping[str, object]) -> None:
        """From now on, say so if one of these names is reassigned or deleted. See `Bindings.note`."""
        self._bindings.note(drawn, notebook_variables())
        self._check_names()
        follow(self._after_cell)

    def _check_names(self) -> None:
        self._moved_on = self._bindings.notice(notebook_variables())

    def _after_cell(self) -> None:
        self._check_names()

    def _send_scene(self, **changes: object) -> None:
        # A trait is sent only when it changes, and the same mistake made twice deserves an answer twice.
        self._scene = {**self._scene, **changes, "serial": self._scene.get("serial", 0) + 1}

    def _edit(self, target: str, typed: str) -> None:
        """The learner typed into the cell whose Behavior has `edit=target`. Answer: `_show`, `_say` or `_refuse`."""
        self._refuse("This picture cannot be edited.")

    def _receive(self, _widget: object, message: dict[str, str], _buffers: object) -> None:
        self._edit(message["target"], message["typed"])

    def to_svg(self) -> str:
        """The picture as the text of an SVG file."""
        return standalone_svg(self._still, joined(self._stylesheets))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a file that needs no kernel and no network: `view.save("slide.html")`.

        In a `.html` file the reader can point and step, in a light or a dark theme. A `.svg` file is the still picture.
        """
        file = checked_path(path)
        write_whole(file, self.to_svg() if file.suffix.lower() == ".svg" else self._page(title=file.stem))

    def _page(self, title: str) -> str:
        css = f"{self._css}\n{joined(['page.css'])}"
        return page_html(title, self._still_html(), self._saved_traits(), self._esm, css)

    def _still_html(self) -> str:
        return image_html(self._still, self._still.sentence, joined(self._stylesheets))

    def close(self) -> None:
        """Take the widget off the page."""
        unfollow(self._after_cell)
        super().close()

    def _saved_traits(self) -> dict[str, object]:
        """What the browser needs to show the picture again with no kernel."""
        return {"_scene": {**self._scene, "notice": "", "is_refusal": False, "serial": 0}}

    def __repr__(self) -> str:
        return self._text

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        if _static or self.comm is None:
            return {"text/plain": self._text, "text/html": self._still_html()}, {}
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        saved = saved_html(self._still, self._stylesheets, self._saved_traits(), self._most_saved_bytes)
        return {**data, "text/plain": self._text, "text/html": saved}, metadata
