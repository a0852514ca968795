"""Finding the lessons, and giving a learner copies of them."""

import json
from pathlib import Path

START_PAGE = "00-start-here.ipynb"


def lesson_paths() -> list[Path]:
    """The lessons in order. A wheel carries them inside the package, and a checkout keeps them beside it."""
    package = Path(__file__).resolve().parents[1]
    folder = package / "_lessons" if (package / "_lessons").is_dir() else package.parent / "notebooks"
    lessons = sorted(folder.glob("*.ipynb"))
    if not lessons:
        raise FileNotFoundError(f"there are no lessons in {folder}; install tensorkit again")
    return lessons


def find_lesson(name: str) -> Path:
    """The one lesson whose file name contains `name`, such as "05" or "views"."""
    lessons = lesson_paths()
    found = [lesson for lesson in lessons if name in lesson.name]
    if len(found) != 1:
        choices = ", ".join(lesson.stem for lesson in found or lessons)
        raise FileNotFoundError(f"{'several lessons are' if found else 'no lesson is'} called {name!r}: try {choices}")
    return found[0]


def copy_lessons(folder: Path) -> dict[Path, bool]:
    """Copy the lessons that `folder` lacks, and say of each lesson whether it was copied. Nothing is overwritten."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError("it is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    return {folder / lesson.name: create(folder / lesson.name, cleared(lesson)) for lesson in lesson_paths()}


def cleared(lesson: Path) -> str:
    """The notebook without its outputs, which would give the predictions away."""
    notebook = json.loads(lesson.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def create(path: Path, text: str) -> bool:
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
