"""Putting files into a learner's folder, from a zip or from the course, without ever losing an edit."""

import io
import json
import os
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..course.lesson_files import cleared, current_edition, edition_of, hand_out, is_untouched, lesson_paths
from ..course.save_hook import drop_widget_references
from . import archives
from .archives import LARGEST_WORK, MOST_FILES, in_megabytes, parse_notebook, printable, text_of
from .errors import UserError
from .lesson_names import download_order, lesson_duplicated_as, lesson_titled_as
from .replacing import replace

LARGEST_ZIP = LARGEST_WORK + 5 * archives.MEGABYTE  # A zip of files that do not shrink is a little larger than they.
Notebook = dict[str, Any]


@dataclass
class Restoration:
    """What became of each file, by its path within the folder."""

    restored: list[str] = field(default_factory=list)
    kept_as: dict[str, str] = field(default_factory=dict)  # The new names of the files that were in the way.
    left_alone: list[str] = field(default_factory=list)  # The zip's copy adds nothing to these.
    failed: dict[str, str] = field(default_factory=dict)
    came_as: dict[str, str] = field(default_factory=dict)  # The lessons that came under another name.
    current_editions: dict[str, str] = field(default_factory=dict)  # Where each is, if the work is in another.

    def notes(self, *, briefly: bool = False) -> list[str]:
        """A sentence for each file that is not where the learner might look for it, or `briefly` one for each kind."""
        renamed = [f"{old} is restored as {name}, which the course links to." for name, old in self.came_as.items()]
        kept = [f"The {name} that was here is kept as {copy}." for name, copy in self.kept_as.items()]
        outdated = [
            f"Your {name} is from another edition of the course. The current one is {current}."
            for name, current in self.current_editions.items()
        ]
        if briefly and len(renamed) > 1:
            renamed = [f"{len(renamed)} lessons are restored under the names that the course links to."]
        if briefly and len(kept) > 1:
            kept = [f"{len(kept)} files that were here are kept, with -before-restore in their names."]
        if briefly and len(outdated) > 1:
            outdated = [f"{len(outdated)} lessons are from another edition. The current ones have -new in their names."]
        return [*renamed, *kept, *outdated]


def require_restorable_size(name: str, size: int) -> None:
    if size > LARGEST_ZIP:
        raise UserError(f"{name} is {in_megabytes(size)}, and the limit is {in_megabytes(LARGEST_WORK)}.")


def restore(name: str, content: bytes, folder: Path) -> Restoration:
    """Bring back the zip, or the lone notebook, that is called `name`. One bad file does not stop the others."""
    outcome = Restoration()
    up_to_date = [lesson for lesson in lesson_paths() if _has_current_edition(lesson, folder)]
    try:
        if name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt")):  # A browser may add an ending.
            _restore_notebook(name[: name.lower().rindex(".ipynb")] + ".ipynb", content, folder, outcome)
        else:
            _restore_zip(content, folder, outcome)
    except UserError as refusal:
        raise UserError(f"nothing was restored from {printable(name)}: {refusal}.") from None
    for lesson in up_to_date:
        _keep_current_edition(lesson, folder, outcome)
    return outcome


def reset(lesson: Path, folder: Path) -> Path | None:
    """Put a fresh copy of the lesson in the folder. Return the new name of the learner's copy, if it had edits."""
    path = folder / lesson.name
    present = _notebook_at(path)
    fresh = cleared(lesson, _install_source(present)).encode("utf-8")
    has_edits = os.path.lexists(path) and not (present and _is_unedited(present))
    return replace(path, fresh, keep_as="before-reset" if has_edits else None)


def _install_source(notebook: Notebook | None) -> str | None:
    """What `copy --install-from` was given, if it made this notebook."""
    match notebook:
        case {"metadata": {"tensorkit": {"install_from": str(source)}}}:
            return source
    return None


def _editions(lesson: Path, folder: Path) -> list[Path]:
    return [folder / lesson.name, *sorted(folder.glob(f"{lesson.stem}-new*.ipynb"))]


def _has_current_edition(lesson: Path, folder: Path) -> bool:
    return any(_is_current(path, lesson) for path in _editions(lesson, folder))


def _is_current(path: Path, lesson: Path) -> bool:
    notebook = _notebook_at(path)
    return notebook is not None and edition_of(notebook) == current_edition(lesson, _install_source(notebook))


def _keep_current_edition(lesson: Path, folder: Path, outcome: Restoration) -> None:
    """As after an upgrade, work in an older edition keeps its name, and the current edition goes beside it."""
    restored = [path for path in _editions(lesson, folder) if path.name in outcome.restored]
    outdated = [path.name for path in restored if not _is_current(path, lesson)]
    if not outdated:
        return
    try:
        current = hand_out(lesson, folder)[-1].path.name
    except OSError as error:
        outcome.failed[f"the current edition of {lesson.name}"] = error.strerror or str(error)
        return
    outcome.current_editions |= {name: current for name in outdated if name != current}


def _restore_notebook(name: str, content: bytes, folder: Path, outcome: Restoration) -> None:
    place = lesson_duplicated_as(name) or _vacant_lesson(name, parse_notebook(content), folder) or name
    _restore_file(place, content, folder, outcome, came_as=name)


def _vacant_lesson(name: str, notebook: Notebook, folder: Path) -> str | None:
    """A notebook that was given a name of its own takes its lesson's place only if no other work is there."""
    lesson = lesson_titled_as(name, notebook)
    present = _notebook_at(folder / lesson) if lesson and not os.path.lexists(folder / name) else None
    return lesson if present and (_is_unedited(present) or not _adds_to(present, notebook)) else None


def _restore_zip(content: bytes, folder: Path, outcome: Restoration) -> None:
    with archives.open_zip(io.BytesIO(content)) as archive:
        members = _checked_members(archive)
        places = _places_of_renamed(archive, dict(members), folder)
        for name, member in members:
            try:
                _restore_file(places.get(name, name), archives.unpack(archive, member), folder, outcome, came_as=name)
            except UserError as refusal:
                outcome.failed[name] = str(refusal)
            except OSError as error:
                outcome.failed[name] = error.strerror or str(error)


def _places_of_renamed(archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], folder: Path) -> dict[str, str]:
    """Where the zip has work on a lesson but none under the lesson's name, the newest of that work takes the name."""
    names = [name for name in members if "/" not in name and name.lower().endswith(".ipynb")]
    chosen: dict[str, str] = {}
    for name in sorted(names, key=download_order):
        with suppress(UserError):  # It is named when its turn to be restored comes.
            notebook = parse_notebook(archives.unpack(archive, members[name]))
            lesson = lesson_duplicated_as(name)
            if archive.comment != archives.EXPORT_MARK:  # In an export, any other name is the learner's choice.
                lesson = lesson or _vacant_lesson(name, notebook, folder)
            if lesson and chosen.get(lesson) != lesson and not _is_unedited(notebook):
                chosen[lesson] = name
    return {name: lesson for lesson, name in chosen.items()}


def _checked_members(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """The zip's files and where they go. A zip that is too large, or that reaches outside, is refused whole."""
    members = list(archives.members(archive))
    size = sum(member.file_size for _, member in members)
    if size > LARGEST_WORK:
        raise UserError(f"it would unpack to {in_megabytes(size)}, and the limit is {in_megabytes(LARGEST_WORK)}")
    if len(members) > MOST_FILES:
        raise UserError(f"it holds {len(members):,} files, and the limit is {MOST_FILES:,}")
    for parts, member in members:
        if not parts[0] or ".." in parts or re.fullmatch(r"[A-Za-z]:", parts[0]):
            raise UserError(f"its file {printable(member.filename)} would land outside the folder")
    wrapping = 0
    if archive.comment != archives.EXPORT_MARK:
        if not any(parts[-1].lower().endswith(".ipynb") for parts, _ in members):
            raise UserError("it holds no notebook")
        # Whoever zips a folder by hand puts that folder around the files.
        wrapping = archives.shared_depth([parts for parts, _ in members])
    return [("/".join(parts[wrapping:]), member) for parts, member in members]


def _restore_file(name: str, content: bytes, folder: Path, outcome: Restoration, *, came_as: str) -> None:
    path = folder / name
    if not Path(os.path.realpath(path.parent)).is_relative_to(os.path.realpath(folder)):
        raise UserError("it would land outside the folder")
    if name.count("/") > archives.DEEPEST_PATH:
        raise UserError(f"it lies more than {archives.DEEPEST_PATH} folders deep")
    if os.name == "nt" and ":" in name:
        raise UserError("Windows does not allow a colon in a name")
    if name.lower().endswith(".ipynb"):
        (incoming, content), present = _fit_to_open(content), _notebook_at(path)
        is_needed = not present or _adds_to(present, incoming)
        is_spare = bool(present and _is_unedited(present))
    else:
        is_needed = not (path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content)
        is_spare = False
    if not is_needed:
        outcome.left_alone.append(name)
        return
    if kept := replace(path, content, keep_as="before-restore" if os.path.lexists(path) and not is_spare else None):
        outcome.kept_as[name] = kept.relative_to(folder).as_posix()
    if name not in outcome.restored:
        outcome.restored.append(name)
    if came_as != name:
        outcome.came_as[name] = came_as


def _fit_to_open(content: bytes) -> tuple[Notebook, bytes]:
    """The notebook and its bytes, which change only if Jupyter could not show them as they are."""
    notebook = parse_notebook(content)
    if any(type(notebook.get(key)) is not int for key in ("nbformat", "nbformat_minor")):
        raise UserError("Jupyter could not open it, as its `nbformat` and `nbformat_minor` are not integers")
    had_live_widgets = drop_widget_references(notebook)  # The Download button goes round the save hook.
    return notebook, _encoded(notebook) if had_live_widgets or json.detect_encoding(content) != "utf-8" else content


def _adds_to(present: Notebook, incoming: Notebook) -> bool:
    """An unedited lesson never displaces an edited one, or one of another edition."""
    if _is_unedited(incoming):
        is_same_lesson = _is_unedited(present) and edition_of(present) == edition_of(incoming)
        return is_same_lesson and _cells_run(incoming) > _cells_run(present)
    drop_widget_references(present)
    return bool(present["cells"] != incoming["cells"])


def _cells_run(notebook: Notebook) -> int:
    return sum(bool(cell.get("outputs")) for cell in notebook["cells"])


def _is_unedited(notebook: Notebook) -> bool:
    """Whether the notebook is a lesson as it was handed out. Running it is no edit, though that adds an empty cell."""
    cells = notebook["cells"]
    ends_empty = bool(cells) and not text_of(cells[-1].get("source"))
    return is_untouched(notebook) or (ends_empty and is_untouched({**notebook, "cells": cells[:-1]}))


def _notebook_at(path: Path) -> Notebook | None:
    try:
        return parse_notebook(path.read_bytes()) if path.is_file() else None
    except UserError:
        return None


def _encoded(notebook: Notebook) -> bytes:
    # Half a surrogate pair has no UTF-8 form, and its backslash escape is valid JSON.
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")
