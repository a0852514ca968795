"""The files that a learner finds in the site: the chosen lessons, and the instructor's own."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import nbformat

from ...course.lesson_files import START_PAGE, cleared, edition_of, find_lesson, lesson_paths
from ..archives import is_clutter
from ..errors import UserError


def choose_lessons(names: Sequence[str] | None) -> list[Path]:
    """The start page is always among them, since it has the button that restores work."""
    if names is None:
        return lesson_paths()
    return sorted({find_lesson(name) for name in [START_PAGE, *names]})


def gather(lessons: Sequence[Path], own: Sequence[Path]) -> dict[str, Path]:
    """Each file, by its path in the site. A folder of the instructor's is merged with the top folder."""
    files = {lesson.name: lesson for lesson in lessons}
    for given in own:
        for name, file in _files_in(given).items():
            if name in files and not files[name].samefile(file):
                other = "one of the lessons" if files[name] in lessons else files[name]
                raise UserError(f"{file} has the same name as {other}. Rename it.")
            if file.suffix == ".ipynb":
                _require_notebook(file)
            files[name] = file
    return files


def _files_in(given: Path) -> dict[str, Path]:
    if given.is_file():
        return {given.name: given}
    if not given.is_dir():
        raise UserError(f"there is no file or folder {given}.")
    found = {}
    for file in sorted(given.rglob("*")):
        inside = file.relative_to(given)
        if file.is_file() and not any(map(is_clutter, inside.parts)):
            found[inside.as_posix()] = file
    if not found:
        raise UserError(f"there are no files in {given}.")
    return found


def _require_notebook(file: Path) -> None:
    try:
        nbformat.validate(json.loads(cleared(file)))
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError):
        raise UserError(f"{file} is not a notebook that JupyterLab can open.") from None


def write_contents(files: dict[str, Path], folder: Path) -> dict[str, str | None]:
    """Notebooks lose their outputs, as in `tensorkit copy`. Gives the edition of each."""
    editions = {}
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".ipynb":
            text = cleared(file)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
            editions[name] = edition_of(json.loads(text))
        else:
            shutil.copyfile(file, folder / name)
    return editions
