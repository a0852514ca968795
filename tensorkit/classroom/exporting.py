"""A learner's saved work, as one zip."""

import io
import os
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..course.lesson_files import LEARNERS_FOLDER, START_PAGE
from .archives import EXPORT_MARK, LARGEST_WORK, MOST_FILES, in_megabytes, is_clutter
from .errors import UserError

ZIP_STEM = "tensorkit-work"
USUAL_FOLDER = Path(LEARNERS_FOLDER)
FOLDER_HELP = "default: this folder if it holds the lessons, or else my-lessons"


@dataclass(frozen=True)
class Export:
    content: bytes
    packed: list[str]
    left_out: dict[str, str]  # Each file, and why.


def lessons_folder(named: Path | None) -> Path:
    """The folder that was named, or else this one if it holds the start page, or else my-lessons."""
    if named is not None:
        return named.expanduser()
    is_here = Path(START_PAGE).exists() or (not USUAL_FOLDER.is_dir() and any(Path().glob("*.ipynb")))
    return Path() if is_here else USUAL_FOLDER


def require_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"there is no folder {folder}. Name the folder that holds your lessons.")


def zip_name() -> str:
    return f"{ZIP_STEM}-{time.strftime('%Y-%m-%d-%H%M%S')}.zip"


def export(folder: Path, *, notebooks_only: bool = False) -> Export:
    """Zip the folder. Notebooks go first and large files last, so that a data set cannot crowd the answers out."""
    require_folder(folder)
    packed: list[str] = []
    left_out: dict[str, str] = {}
    found = folder.glob("[!.]*.ipynb") if notebooks_only else _files(folder, left_out)
    sizes = {path: path.lstat().st_size for path in found}
    room, content = LARGEST_WORK, io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = EXPORT_MARK
        for path in sorted(sizes, key=lambda path: (path.suffix != ".ipynb", sizes[path], path)):
            name = path.relative_to(folder).as_posix()
            if path.is_symlink() or not path.is_file():
                left_out[name] = "it is a link, or not an ordinary file"
            elif sizes[path] > room or len(packed) == MOST_FILES:
                left_out[name] = f"the zip is limited to {in_megabytes(LARGEST_WORK)} and {MOST_FILES:,} files"
            elif problem := _add(archive, path, name):
                left_out[name] = problem
            else:
                packed.append(name)
                room -= sizes[path]
    if not packed and not left_out:
        raise UserError(f"there is no saved work in {folder}.")
    return Export(content.getvalue(), packed, left_out)


def _add(archive: zipfile.ZipFile, path: Path, name: str) -> str | None:
    try:
        archive.write(path, name)
    except UnicodeError:
        return "its name is not valid text"
    except OSError as error:
        return error.strerror or str(error)
    return None


def _files(folder: Path, left_out: dict[str, str]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        left_out[Path(error.filename).relative_to(folder).as_posix()] = error.strerror or str(error)

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = [name for name in folders if not is_clutter(name) and not _is_environment(Path(parent, name))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in [*files, *links]:
            if not is_clutter(name) and not _is_earlier_export(Path(parent, name)):
                yield Path(parent, name)


def _is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / sign) for sign in ("pyvenv.cfg", "conda-meta"))


def _is_earlier_export(path: Path) -> bool:
    """Otherwise each zip would hold all those before it."""
    try:
        if path.suffix != ".zip" or not path.is_file():
            return False
        with zipfile.ZipFile(path) as archive:
            return archive.comment == EXPORT_MARK
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False
