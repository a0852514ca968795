"""The buttons that carry a learner's work to their own computer and back."""

from pathlib import Path
from typing import Any

import anywidget
from IPython.core.getipython import get_ipython

from tensorkit.classroom.errors import UserError
from tensorkit.classroom.exporting import export, zip_name
from tensorkit.classroom.restoring import Restoration, require_restorable_size, restore
from tensorkit.course.lesson_files import START_PAGE
from tensorkit.explain.wording import counted

from ..static_files import static_file

MOST_NAMED = 5
Message = dict[str, Any]


class _WorkButton(anywidget.AnyWidget):
    """Answers the browser's requests. It keeps no state in traits, which would mark the notebook as unsaved."""

    _css = "\n".join(map(static_file, ["picture.css", "work.css"]))
    _ipython_display_ = None  # ipywidgets 7 has one, which would leave out the still form.
    _label = ""

    def __init__(self) -> None:
        super().__init__()
        shell = get_ipython()
        # The kernel starts in the notebook's folder, but the learner's code may have left it since.
        self._folder = Path(shell.user_ns.get("_dh", ["."])[0] if shell else ".").absolute()
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: Message, buffers: list[memoryview]) -> None:
        try:
            self._answer(message, buffers)
        except (UserError, OSError) as error:
            self.send({"error": str(error)[:1].upper() + str(error)[1:]})

    def _answer(self, message: Message, buffers: list[memoryview]) -> None:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"Run this cell in JupyterLab to get the button “{self._label}”."

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, "text/plain": repr(self), "text/html": f'<p class="tensorkit-button">{self!r}</p>'}, metadata


class SaveButton(_WorkButton):
    """A button that saves the open notebooks, and downloads all the work in this one's folder as one zip."""

    _esm = static_file("work.js") + "\nexport default { render: renderSave };"
    _label = "Save and download my work"

    def _answer(self, message: Message, buffers: list[memoryview]) -> None:
        # A lone lesson may lie in Downloads, among private files that must not be handed in.
        is_alone = not (self._folder / START_PAGE).exists()
        work, name = export(self._folder, notebooks_only=is_alone), zip_name()
        contents = counted(len(work.packed), "notebook" if is_alone else "file")
        warnings = _some([f"Left out {file}: {reason}." for file, reason in work.left_out.items()])
        self.send({"name": name, "said": f"Downloaded {name}, with {contents}.", "warnings": warnings}, [work.content])


class RestoreButton(_WorkButton):
    """A button that brings back the work in a zip, or in a downloaded notebook."""

    _esm = static_file("work.js") + "\nexport default { render: renderRestore };"
    _label = "Restore my work"

    def __init__(self) -> None:
        super().__init__()
        self._received = bytearray()

    def _answer(self, message: Message, buffers: list[memoryview]) -> None:
        """The file comes in pieces, because Jupyter drops the connection at a message of over 10 MB."""
        require_restorable_size(message["name"], message["size"])
        self._received[message["start"] :] = b"".join(buffers)
        if len(self._received) < message["size"]:
            self.send({})
            return
        content, self._received = bytes(self._received), bytearray()
        self.send(_described(restore(Path(message["name"]).name, content, self._folder), message["name"]))


def _described(outcome: Restoration, source: str) -> Message:
    said = [f"Restored {counted(len(outcome.restored), 'file')} from {source}."]
    if not outcome.restored and not outcome.failed:
        said = [f"Everything in {source} is here already."]
    elif not outcome.restored and outcome.left_alone:
        said = [f"Everything that could be read from {source} is here already."]
    warnings = _some([f"Could not restore {name}: {reason}." for name, reason in outcome.failed.items()])
    return {"said": [*said, *outcome.notes(briefly=True)], "warnings": warnings, "changed": bool(outcome.restored)}


def _some(sentences: list[str]) -> list[str]:
    more = len(sentences) - MOST_NAMED
    return [*sentences[:MOST_NAMED], f"And {more} more."] if more > 0 else sentences
