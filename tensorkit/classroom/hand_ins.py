"""Finding the notebooks in what was handed in. They are read one at a time, and nothing is unpacked to disk."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from . import archives
from .archives import DEEPEST_PATH, in_megabytes, is_clutter, parse_notebook, require_notebook_size
from .refusal import Refusal
from .restoring import LARGEST_ZIP
from .saved_results import Result, Task, saved_results

DEEPEST_ZIP = 3  # A class's zip of learners' zips is two deep.
GREATEST_EXPANSION = 50  # Real notebooks shrink far less than this.
COST_OF_A_FILE = 2_000  # Bytes that even an empty file counts for, so that their number is limited too.
ENDING = re.compile(r"\.(?:zip|ipynb(?:\.json|\.txt)?)$", re.IGNORECASE)  # A browser may add an ending.
OTHER_KIND = re.compile(r"\.(?:7z|rar|tar|tgz|tar\.gz|html|pdf|docx|py)$", re.IGNORECASE)  # Handed in by mistake.
_OPENING = 300  # Bytes, in which a notebook that has lost its ending gives itself away.


@dataclass
class HandIn:
    """A notebook with its results, or a folder or zip with its contents."""

    name: str
    results: dict[Task, Result] = field(default_factory=dict)
    contents: dict[str, "HandIn"] = field(default_factory=dict)
    problem: str = ""
    is_export: bool = False
    is_zip: bool = False

    @property
    def is_other_kind(self) -> bool:
        """Whether it is a file that someone may hand in by mistake for a notebook, such as a PDF."""
        return bool(OTHER_KIND.search(self.name))

    def below(self, parts: Sequence[str]) -> "HandIn":
        place = self
        for part in parts:
            place = place.contents.setdefault(part, HandIn(part))
        return place

    def walk(self, path: str = "") -> Iterator[tuple[str, "HandIn"]]:
        yield path + self.name, self
        for item in self.contents.values():
            yield from item.walk(f"{path}{self.name}/")


def read_hand_ins(paths: Sequence[Path]) -> HandIn:
    """Everything under these paths, in one tree that begins at the folder which they have in common."""
    if absent := [path for path in paths if not path.exists()]:
        raise Refusal(f"there is no file or folder {absent[0]}.")
    root = HandIn("")
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):
        if path.is_dir():
            _read_folder(path, root)
        elif not is_clutter(path.name):
            _read_file(path, root.below(path.parts))
    while len(root.contents) == 1 and not root.is_zip:
        [root] = root.contents.values()
    return root


def _read_folder(folder: Path, root: HandIn) -> None:
    def unreadable(error: OSError) -> None:
        root.below(Path(error.filename).parts).problem = error.strerror or str(error)

    if folder.name == "__MACOSX":
        return
    for parent, folders, files in os.walk(folder, onerror=unreadable):
        is_too_deep = len(Path(parent).parts) > DEEPEST_PATH
        folders[:] = [name for name in folders if not (is_too_deep or is_clutter(name))]
        for name in files:
            path = Path(parent, name)
            if not is_clutter(name) and path.is_file() and _is_hand_in(name, partial(io.FileIO, path)):
                _read_file(path, root.below(path.parts))


def _is_hand_in(name: str, open_file: Callable[[], IO[bytes]]) -> bool:
    if ENDING.search(name) or OTHER_KIND.search(name):
        return True
    try:
        with open_file() as file:
            opening = file.read(_OPENING)
    except (Refusal, *archives.DAMAGE):
        return False
    is_zip = opening.startswith(b"PK\3\4") and "." not in name
    return is_zip or (opening.startswith(b"{") and (b'"cells"' in opening or b'"nbformat"' in opening))


def _read_file(path: Path, item: HandIn) -> None:
    try:
        if not path.is_file():
            raise Refusal("it is not an ordinary file")
        _require_readable(path.name)
        size = path.stat().st_size
        with path.open("rb") as file:
            _read(file, size, item, _Allowance(max(LARGEST_ZIP, GREATEST_EXPANSION * size)), depth=0)
    except Refusal as refusal:
        item.problem = str(refusal)
    except OSError as error:
        item.problem = error.strerror or str(error)


def _require_readable(name: str) -> None:
    if OTHER_KIND.search(name):
        raise Refusal("only notebooks and zip files can be read")


class _Allowance:
    """How much a file may expand to, with all the zips inside it."""

    def __init__(self, limit: int) -> None:
        self.limit, self.spent = limit, 0

    def spend(self, size: int) -> None:
        if self.spent + size > self.limit:
            raise Refusal(f"it would unpack to more than {in_megabytes(self.limit)}")
        self.spent += size


def _read(file: IO[bytes], size: int, item: HandIn, allowance: _Allowance, depth: int) -> None:
    begins_as_zip = file.read(2) == b"PK"
    file.seek(0)
    if begins_as_zip or item.name.lower().endswith(".zip"):
        if depth == DEEPEST_ZIP:
            raise Refusal(f"it lies inside {DEEPEST_ZIP} other zips")
        with archives.open_zip(file) as archive:
            _read_zip(archive, item, allowance, depth + 1)
    else:
        require_notebook_size(size)
        item.results = saved_results(parse_notebook(file.read()))


def _read_zip(archive: zipfile.ZipFile, item: HandIn, allowance: _Allowance, depth: int) -> None:
    item.is_zip, item.is_export = True, archive.comment == archives.EXPORT_MARK
    allowance.spend(COST_OF_A_FILE * len(archive.infolist()))
    wanted = [
        (parts[-DEEPEST_PATH:], member)
        for parts, member in archives.members(archive)
        if _is_hand_in(parts[-1], partial(archives.open_member, archive, member))
    ]
    if not wanted:
        raise Refusal("it holds no notebook")
    # One learner's oversized file is refused alone, and must not use up the allowance of the whole class.
    sizes = [member.file_size for _, member in wanted if member.file_size <= LARGEST_ZIP]
    if depth > 1 and sum(sizes) > LARGEST_ZIP:
        raise Refusal(f"it would unpack to more than {in_megabytes(LARGEST_ZIP)}")
    allowance.spend(sum(sizes))
    for parts, member in wanted:
        inner = item.below(parts)
        try:
            _require_readable(inner.name)
            if member.file_size > LARGEST_ZIP:
                raise Refusal(f"it would unpack to more than {in_megabytes(LARGEST_ZIP)}")
            _read(io.BytesIO(archives.unpack(archive, member)), member.file_size, inner, allowance, depth)
        except Refusal as refusal:
            inner.problem = str(refusal)
