"""Reading zips and notebooks that came from someone else, within limits."""

import itertools
import json
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

from .errors import UserError

MEGABYTE = 10**6
LARGEST_WORK = 100 * MEGABYTE  # One learner's files together, unpacked.
LARGEST_NOTEBOOK = 30 * MEGABYTE
MOST_FILES = 5_000
DEEPEST_PATH = 40
EXPORT_MARK = b"tensorkit work"  # The comment of a zip that holds one learner's folder.

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError, OSError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def is_clutter(name: str) -> bool:
    """Whether a file or folder is the computer's own. On Binder, dot-folders hold Jupyter's secrets."""
    return name in _CLUTTER or (name.startswith(".") and name != "..")


def in_megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"


def printable(text: str) -> str:
    """The text on one line, less the characters that would give orders to a terminal."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", " ", text)
    return unicodedata.normalize("NFC", re.sub(r"[\ud800-\udfff]", "\ufffd", text))


def shared_depth(paths: Sequence[Sequence[str]]) -> int:
    """How many folders are around all of these paths."""
    levels = zip(*(path[:-1] for path in paths), strict=False)
    return len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except DAMAGE:
        raise UserError("it is not a zip file, or only part of one") from None


def members(archive: zipfile.ZipFile) -> Iterator[tuple[tuple[str, ...], zipfile.ZipInfo]]:
    """Each file that is not clutter, with the parts of its path. An absolute path begins with an empty part."""
    for member in archive.infolist():
        path = _path_of(member)
        if path and path[-1] and not any(map(is_clutter, path)):
            yield path, member


def folders(archive: zipfile.ZipFile) -> Iterator[tuple[str, ...]]:
    """The folders that the zip lists by themselves, as it must an empty one."""
    for path in map(_path_of, archive.infolist()):
        if len(path) > 1 and not path[-1] and not any(map(is_clutter, path)):
            yield path[:-1]


def _path_of(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode("utf-8")
    return tuple(part for part in re.split(r"[/\\]+", unicodedata.normalize("NFC", name)) if part != ".")


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise UserError("it is locked with a password")
    # Python unpacks a block of bzip2 or LZMA whole, however large it turns out to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError("it is compressed in an unusual way; make the zip again with the default settings")
    open_as_bytes = archive.open  # A zip has no text mode, and so no encoding to name.
    return open_as_bytes(member)


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """The member's bytes, and never more than the size that it declares."""
    try:
        with open_member(archive, member) as file:
            return file.read(member.file_size + 1)
    except DAMAGE:
        raise UserError("it is damaged inside the zip") from None


def require_notebook_size(size: int) -> None:
    if size > LARGEST_NOTEBOOK:
        raise UserError(f"it is {in_megabytes(size)}, and a notebook may be {in_megabytes(LARGEST_NOTEBOOK)}")


def parse_notebook(content: bytes) -> dict[str, Any]:
    """The notebook, checked as far as its cells and outputs. nbformat is stricter, and takes far longer."""
    require_notebook_size(len(content))
    if not content.strip():
        raise UserError("it is empty")
    try:
        notebook = json.loads(content)
    except UnicodeError:
        raise UserError("it is not UTF-8 text, as a notebook must be") from None
    except (ValueError, RecursionError) as error:
        where = f" (its JSON breaks at line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"it is not a notebook, or only part of one{where}") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(map(_is_cell, cells)):
        raise UserError("it is JSON, but not a notebook of format 4")
    return dict(notebook)


def _is_cell(cell: object) -> bool:
    outputs = cell.get("outputs", []) if isinstance(cell, dict) else None
    return isinstance(outputs, list) and all(
        isinstance(output, dict) and isinstance(output.get("data", {}), dict) for output in outputs
    )


def text_of(value: object) -> str:
    """A notebook stores text either whole or as a list of lines."""
    lines: Sequence[object] = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str)).replace("\r\n", "\n")
