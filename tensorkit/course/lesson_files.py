"""Finding the lessons, and giving a learner copies of them."""

import hashlib
import json
import os
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from .install_cell import install_cell

START_PAGE = "00-start-here.ipynb"
LEARNERS_FOLDER = "my-lessons"


class Outcome(Enum):
    COPIED = auto()
    KEPT = auto()
    UPDATED = auto()


class Copy(NamedTuple):
    path: Path
    outcome: Outcome


def lesson_paths() -> list[Path]:
    """The lessons in order. A wheel carries them inside the package, and a checkout keeps them beside it."""
    package = Path(__file__).resolve().parents[1]
    folder = package / "_lessons" if (package / "_lessons").is_dir() else package.parent / "notebooks"
    lessons = sorted(folder.glob("*.ipynb"))
    if not lessons:
        raise FileNotFoundError(f"there are no lessons in {folder}; install tensorkit again")
    return lessons


def find_lesson(name: str) -> Path:
    """The lesson with this number or file name, or else the one whose name contains `name`, such as "views"."""
    lessons = lesson_paths()
    wanted = name.lower().removesuffix(".ipynb")
    if wanted.isdecimal():
        found = [lesson for lesson in lessons if lesson.name.startswith(f"{wanted:0>2}-")]
    else:
        found = [lesson for lesson in lessons if wanted == lesson.stem]
        found = found or [lesson for lesson in lessons if wanted in lesson.stem]
    found = [lesson for lesson in found if lesson.name[0].isdecimal()] or found  # A lesson wins over a reference page.
    if len(found) != 1:
        choices = ", ".join(lesson.stem for lesson in found or lessons)
        raise FileNotFoundError(f"{'several lessons are' if found else 'no lesson is'} called {name!r}: try {choices}")
    return found[0]


def cleared(lesson: Path, install_from: str | None = None) -> str:
    """The text of a fresh copy. It has no outputs, which would give the predictions away."""
    notebook = json.loads(lesson.read_text(encoding="utf-8"))
    stamp = {}
    if install_from:
        notebook["cells"].insert(0, install_cell(install_from))
        stamp["install_from"] = install_from
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    notebook["metadata"].setdefault("tensorkit", {}).update(stamp, edition=_fingerprint(notebook))
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def current_edition(lesson: Path, install_from: str | None = None) -> str | None:
    return edition_of(json.loads(cleared(lesson, install_from)))


def edition_of(notebook: dict[str, Any] | None) -> str | None:
    """The fingerprint that a copy was stamped with when it was handed out."""
    match notebook:
        case {"metadata": {"tensorkit": {"edition": str(edition)}}}:
            return edition
    return None


def copy_lessons(folder: Path, install_from: str | None = None) -> list[Copy]:
    """Bring `folder` up to date. Only a copy that is exactly as it was handed out is ever replaced."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError("it is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    return [copy for lesson in lesson_paths() for copy in hand_out(lesson, folder, install_from)]


def hand_out(lesson: Path, folder: Path, install_from: str | None = None) -> list[Copy]:
    """An edited copy of an older edition stays as it is, and the new edition goes beside it."""
    kept: list[Copy] = []
    while True:
        ending = ("", "-new")[len(kept)] if len(kept) < 2 else f"-new-{len(kept)}"
        path = folder / f"{lesson.stem}{ending}.ipynb"
        theirs = _examine(path)
        install_from = install_from or theirs.install_from
        fresh = cleared(lesson, install_from)
        if create(path, fresh):
            return [*kept, Copy(path, Outcome.COPIED)]
        is_their_own = theirs.edition is None and not (kept or install_from)
        if is_their_own or theirs.edition == edition_of(json.loads(fresh)):
            return [*kept, Copy(path, Outcome.KEPT)]
        if theirs.is_replaceable:
            _replace(path, fresh)
            return [*kept, Copy(path, Outcome.UPDATED)]
        kept.append(Copy(path, Outcome.KEPT))


class _Existing(NamedTuple):
    edition: str | None = None
    install_from: str | None = None
    is_replaceable: bool = False


def _examine(path: Path) -> _Existing:
    """What the stamp in a copy says. Whatever cannot be read is taken for the learner's own work."""
    try:
        notebook = json.loads(path.read_text(encoding="utf-8"))
        stamp = notebook["metadata"]["tensorkit"]
        source = stamp.get("install_from")
        was_run = any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])
        is_replaceable = is_untouched(notebook) and not was_run and not path.is_symlink()
        return _Existing(stamp["edition"], source if isinstance(source, str) else None, is_replaceable)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return _Existing()


def is_untouched(notebook: dict[str, Any]) -> bool:
    """Whether the cells are as they were handed out, of whichever edition, and whether or not they were run."""
    try:
        return bool(notebook["metadata"]["tensorkit"]["edition"] == _fingerprint(notebook))
    except (LookupError, TypeError, AttributeError):
        return False


def _fingerprint(notebook: dict[str, Any]) -> str:
    """Changes when a cell is edited, moved or tagged, but not when JupyterLab merely opens and saves the file."""
    cells = [
        [cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("tags") or [], cell.get("attachments") or {}]
        for cell in notebook["cells"]
    ]
    return hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest()[:16]


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def create(path: Path, text: str) -> bool:
    """Write a new file, and say whether it was new. Nothing is overwritten."""
    try:
        file = path.open("x", encoding="utf-8", newline="\n")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink()  # Half a lesson would pass for the learner's own work, and never be replaced.
        raise
    return True
