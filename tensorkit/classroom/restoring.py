"""Putting files into a learner's folder, from a zip or from the course, without ever losing an edit."""

import io
import itertools
import json
import os
import re
import uuid
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..course.lesson_files import cleared, is_untouched
from ..course.save_hook import drop_widget_references
from . import archives
from .archives import LARGEST_WORK, MOST_FILES, in_megabytes, parse_notebook, printable, text_of
from .refusal import Refusal

LARGEST_ZIP = LARGEST_WORK + 5 * archives.MEGABYTE  # A zip of files that do not shrink is a little larger than they.
Notebook = dict[str, Any]


@dataclass
class Restoration:
    """What became of each file, by its path within the folder."""

    restored: list[str] = field(default_factory=list)
    kept_as: dict[str, str] = field(default_factory=dict)  # The new names of the files that were in the way.
    left_alone: list[str] = field(default_factory=list)  # The zip's copy adds nothing to these.
    failed: dict[str, str] = field(default_factory=dict)


def require_restorable_size(name: str, size: int) -> None:
    if size > LARGEST_ZIP:
        raise Refusal(f"{name} is {in_megabytes(size)}, and the limit is {in_megabytes(LARGEST_WORK)}.")


def restore(name: str, content: bytes, folder: Path) -> Restoration:
    """Bring back the zip, or the lone notebook, that is called `name`. One bad file does not stop the others."""
    outcome = Restoration()
    try:
        if name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt")):  # A browser may add an ending.
            stem = name[: name.lower().rindex(".ipynb")]
            _restore_file(f"{stem}.ipynb", content, folder, outcome)
        else:
            _restore_zip(content, folder, outcome)
    except Refusal as refusal:
        raise Refusal(f"nothing was restored from {printable(name)}: {refusal}.") from None
    return outcome


def reset(lesson: Path, folder: Path) -> Path | None:
    """Put a fresh copy of the lesson in the folder. Return the new name of the learner's copy, if it had edits."""
    path = folder / lesson.name
    present = _notebook_at(path)
    fresh = cleared(lesson, _install_source(present)).encode("utf-8")
    has_edits = os.path.lexists(path) and not (present and _is_unedited(present))
    return _replace(path, fresh, keep_as="before-reset" if has_edits else None)


def _install_source(notebook: Notebook | None) -> str | None:
    """What `copy --install-from` was given, if it made this notebook."""
    match notebook:
        case {"metadata": {"tensorkit": {"install_from": str(source)}}}:
            return source
    return None


def _restore_zip(content: bytes, folder: Path, outcome: Restoration) -> None:
    with archives.open_zip(io.BytesIO(content)) as archive:
        for name, member in _checked_members(archive):
            try:
                _restore_file(name, archives.unpack(archive, member), folder, outcome)
            except Refusal as refusal:
                outcome.failed[name] = str(refusal)
            except OSError as error:
                outcome.failed[name] = error.strerror or str(error)


def _checked_members(archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """The zip's files and where they go. A zip that is too large, or that reaches outside, is refused whole."""
    members = list(archives.members(archive))
    size = sum(member.file_size for _, member in members)
    if size > LARGEST_WORK:
        raise Refusal(f"it would unpack to {in_megabytes(size)}, and the limit is {in_megabytes(LARGEST_WORK)}")
    if len(members) > MOST_FILES:
        raise Refusal(f"it holds {len(members):,} files, and the limit is {MOST_FILES:,}")
    for parts, member in members:
        if not parts[0] or ".." in parts or re.fullmatch(r"[A-Za-z]:", parts[0]):
            raise Refusal(f"its file {printable(member.filename)} would land outside the folder")
    wrapping = 0
    if archive.comment != archives.EXPORT_MARK:
        if not any(parts[-1].lower().endswith(".ipynb") for parts, _ in members):
            raise Refusal("it holds no notebook")
        # Whoever zips a folder by hand puts that folder around the files.
        wrapping = archives.shared_depth([parts for parts, _ in members])
    return [("/".join(parts[wrapping:]), member) for parts, member in members]


def _restore_file(name: str, content: bytes, folder: Path, outcome: Restoration) -> None:
    path = folder / name
    if not Path(os.path.realpath(path.parent)).is_relative_to(os.path.realpath(folder)):
        raise Refusal("it would land outside the folder")
    if name.count("/") > archives.DEEPEST_PATH:
        raise Refusal(f"it lies more than {archives.DEEPEST_PATH} folders deep")
    if os.name == "nt" and ":" in name:
        raise Refusal("Windows does not allow a colon in a name")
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
    if kept := _replace(path, content, keep_as="before-restore" if os.path.lexists(path) and not is_spare else None):
        outcome.kept_as[name] = kept.relative_to(folder).as_posix()
    outcome.restored.append(name)


def _fit_to_open(content: bytes) -> tuple[Notebook, bytes]:
    """The notebook and its bytes, which change only if Jupyter could not show them as they are."""
    notebook = parse_notebook(content)
    if any(type(notebook.get(key)) is not int for key in ("nbformat", "nbformat_minor")):
        raise Refusal("Jupyter could not open it, as its `nbformat` and `nbformat_minor` are not whole numbers")
    had_live_widgets = drop_widget_references(notebook)  # The Download button goes round the save hook.
    return notebook, _encoded(notebook) if had_live_widgets or json.detect_encoding(content) != "utf-8" else content


def _adds_to(present: Notebook, incoming: Notebook) -> bool:
    """An unedited lesson never displaces an edited one."""
    if _is_unedited(incoming):
        return _is_unedited(present) and _cells_run(incoming) > _cells_run(present)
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
    except Refusal:
        return None


def _encoded(notebook: Notebook) -> bytes:
    # Half a surrogate pair has no UTF-8 form, and its backslash escape is valid JSON.
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def _replace(path: Path, content: bytes, *, keep_as: str | None) -> Path | None:
    """Write the file, having first renamed the one in its way if that is to be kept. A full disk changes nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.new")
    try:
        draft.write_bytes(content)
        kept = path.rename(_free_name(path, keep_as)) if keep_as else None
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return kept


def _free_name(path: Path, label: str) -> Path:
    labels = itertools.chain([label], (f"{label}-{number}" for number in itertools.count(2)))
    names = (path.with_stem(f"{path.stem}-{label}") for label in labels)
    return next(name for name in names if not os.path.lexists(name))
