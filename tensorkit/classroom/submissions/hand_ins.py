"""Finding the notebooks in what was handed in. They are read one at a time, and nothing is unpacked to disk."""

import io
import os
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from .. import archives
from ..archives import DEEPEST_PATH, in_megabytes, is_clutter, parse_notebook, require_notebook_size
from ..errors import UserError
from ..restoring import LARGEST_ZIP
from ..saved_results import Result, Task, assignment_of, saved_results

DEEPEST_ZIP = 3  # A class's zip of learners' zips is two deep.
GREATEST_EXPANSION = 50  # Real notebooks shrink far less than this.
COST_OF_A_FILE = 2_000  # Bytes that even an empty file counts for, so that their number is limited too.
ENDING = re.compile(r"\.(?:zip|ipynb(?:\.json|\.txt)?)$", re.IGNORECASE)  # A browser may add an ending.
OTHER_KIND = re.compile(r"\.(?:7z|rar|tar|tgz|tar\.gz|html|pdf|docx|py)$", re.IGNORECASE)  # Handed in by mistake.
SPARE_COPY = re.compile(r"-(?:Copy\d+|(?:new|before-[a-z]+)(?:-\d+)?)(?=\.ipynb$)")
NOT_WORK = "only notebooks and zip files can be read"
_OPENING = 500  # Bytes, in which a notebook that has lost its ending gives itself away, and a receipt names a learner.
Keep = Callable[[dict[str, Any]], Any]


@dataclass
class HandIn:
    """A notebook with its results, a folder or zip with its contents, or some other file."""

    name: str
    results: dict[Task, Result] = field(default_factory=dict)
    contents: dict[str, "HandIn"] = field(default_factory=dict)
    problem: str = ""
    is_export: bool = False
    is_zip: bool = False
    is_folder: bool = False
    is_stray: bool = False  # Such as a picture or a data file. It matters only if a course site says whose it is.
    holds_a_download: bool = False
    opening: bytes = b""  # Of a stray.
    checksum: int | None = None  # Of a notebook that could be read.
    assignment: str = ""  # The name of the assignment that the notebook is, or "?" if it does not say.
    kept: Any = None  # What the caller's `keep` took from the notebook.

    @property
    def is_other_kind(self) -> bool:
        """Whether it is a file that someone may hand in by mistake for a notebook, such as a PDF."""
        return bool(OTHER_KIND.search(self.name))

    @property
    def is_spare_copy(self) -> bool:
        """Whether Jupyter or tensorkit put it beside the notebook that the learner works in."""
        return bool(SPARE_COPY.search(self.name))

    @property
    def subjects(self) -> set[str]:
        """The lessons and assignments in it."""
        files = [file for _, file in self.walk()]
        return {task.lesson for file in files for task in file.results} | {file.assignment for file in files} - {""}

    def below(self, parts: Sequence[str]) -> "HandIn":
        place = self
        for part in parts:
            place.is_folder = not place.is_zip
            place = place.contents.setdefault(part, HandIn(part))
        return place

    def walk(self, path: str = "") -> Iterator[tuple[str, "HandIn"]]:
        yield path + self.name, self
        for item in self.contents.values():
            yield from item.walk(f"{path}{self.name}/" if self.name else path)


def read_hand_ins(paths: Sequence[Path], keep: Keep | None = None) -> HandIn:
    """Everything under these paths, in one tree. Of a notebook it holds the results, and whatever `keep` returns."""
    if absent := [path for path in paths if not path.exists()]:
        raise UserError(f"there is no file or folder {absent[0]}.")
    root = HandIn("", is_folder=True)
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):
        if path.is_dir():
            _read_folder(path, root, keep)
        elif not is_clutter(path.name):
            _read_file(path, root.below(path.parts), keep)
    return root


def _read_folder(folder: Path, root: HandIn, keep: Keep | None) -> None:
    def unreadable(error: OSError) -> None:
        root.below(Path(error.filename).parts).problem = error.strerror or str(error)

    if folder.name == "__MACOSX":
        return
    for parent, folders, files in os.walk(folder, onerror=unreadable):
        place = root.below(Path(parent).parts)
        place.is_folder = True
        is_too_deep = len(Path(parent).parts) > DEEPEST_PATH
        folders[:] = sorted(name for name in folders if not (is_too_deep or is_clutter(name)))
        for name in sorted(files):
            path = Path(parent, name)
            if not is_clutter(name) and path.is_file():
                _read_file(path, place.below([name]), keep)


def _note_if_stray(item: HandIn, open_file: Callable[[], IO[bytes]]) -> None:
    if ENDING.search(item.name) or item.is_other_kind:
        return
    try:
        with open_file() as file:
            opening = file.read(_OPENING)
    except (UserError, *archives.DAMAGE):
        opening = b""
    is_zip = opening.startswith(b"PK\3\4") and not re.search(r"\.\w{1,8}$", item.name)  # A .xlsx is a zip too.
    is_notebook = opening.removeprefix(BOM_UTF8).startswith(b"{") and re.search(b'"cells"|"nbformat"', opening)
    if not (is_zip or is_notebook):
        item.is_stray, item.opening = True, opening


def _read_file(path: Path, item: HandIn, keep: Keep | None) -> None:
    try:
        if not path.is_file():
            raise UserError("it is not an ordinary file")
        _note_if_stray(item, partial(io.FileIO, path))
        _require_readable(item)
        size = path.stat().st_size
        with path.open("rb") as file:
            _read(file, size, item, _Allowance(max(LARGEST_ZIP, GREATEST_EXPANSION * size)), 0, keep)
    except UserError as error:
        item.problem = str(error)
    except OSError as error:
        item.problem = error.strerror or str(error)


def _require_readable(item: HandIn) -> None:
    if item.is_stray or item.is_other_kind:
        raise UserError(NOT_WORK)


class _Allowance:
    """How much a file may expand to, with all the zips inside it."""

    def __init__(self, limit: int) -> None:
        self.limit, self.used = limit, 0

    def use(self, size: int) -> None:
        if self.used + size > self.limit:
            raise UserError(f"it would unpack to more than {in_megabytes(self.limit)}")
        self.used += size


def _read(file: IO[bytes], size: int, item: HandIn, allowance: _Allowance, depth: int, keep: Keep | None) -> None:
    begins_as_zip = file.read(2) == b"PK"
    file.seek(0)
    if begins_as_zip or item.name.lower().endswith(".zip"):
        if depth == DEEPEST_ZIP:
            raise UserError(f"it lies inside {DEEPEST_ZIP} other zips")
        with archives.open_zip(file) as archive:
            _read_zip(archive, item, allowance, depth + 1, keep)
    else:
        require_notebook_size(size)
        content = file.read()
        notebook = parse_notebook(content)
        item.results, item.checksum = saved_results(notebook), zlib.crc32(content)
        item.assignment, item.kept = assignment_of(notebook), keep(notebook) if keep else None


def _read_zip(archive: zipfile.ZipFile, item: HandIn, allowance: _Allowance, depth: int, keep: Keep | None) -> None:
    item.is_zip, item.is_export = True, archive.comment == archives.EXPORT_MARK
    allowance.use(COST_OF_A_FILE * len(archive.infolist()))
    listing = HandIn("")  # Nothing joins `item` until the zip is known to be within the limits.
    for parts in archives.folders(archive):
        listing.below(parts[-DEEPEST_PATH:]).is_folder = True
    files = [(listing.below(parts[-DEEPEST_PATH:]), member) for parts, member in archives.members(archive)]
    for inner, member in files:
        _note_if_stray(inner, partial(archives.open_member, archive, member))
    # One learner's oversized file is refused alone, and must not use up the allowance of the whole class.
    size = sum(member.file_size for inner, member in files if not inner.is_stray and member.file_size <= LARGEST_ZIP)
    if depth > 1 and size > LARGEST_ZIP:
        raise UserError(f"it would unpack to more than {in_megabytes(LARGEST_ZIP)}")
    allowance.use(size)
    item.contents = listing.contents
    for inner, member in files:
        try:
            _require_readable(inner)
            if member.file_size > LARGEST_ZIP:
                raise UserError(f"it would unpack to more than {in_megabytes(LARGEST_ZIP)}")
            _read(io.BytesIO(archives.unpack(archive, member)), member.file_size, inner, allowance, depth, keep)
        except UserError as error:
            inner.problem = str(error)
