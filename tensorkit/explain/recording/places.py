"""Which of the running lines are the learner's, and not a library's."""

import functools
import itertools
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

from ...errors.lines import PACKAGE_FOLDER, STANDARD_LIBRARY

MOST_CALLERS = 6


class Place(NamedTuple):
    file: str
    line: int


NOWHERE = Place("", 0)


@functools.cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), PACKAGE_FOLDER, STANDARD_LIBRARY]
    folders += filter(None, [site.getusersitepackages()])  # Pyodide has no such folder.
    for name in "torch", "tensorkit_widgets":
        folders += getattr(sys.modules.get(name), "__path__", [])
    return (*(os.path.join(folder, "") for folder in folders), os.path.join(sysconfig.get_path("scripts"), "tensorkit"))


@functools.lru_cache(maxsize=4096)
def is_learners(file: str) -> bool:
    return not file.startswith((*_library_folders(), "<frozen"))


def learners_file_of(kind: type) -> str | None:
    """Where the constructor of a class was written, if the learner wrote it."""
    code = getattr(vars(kind).get("__init__"), "__code__", None)
    return code.co_filename if code and is_learners(code.co_filename) else None


def learners_frames() -> Iterator[FrameType]:
    """The innermost comes first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if is_learners(frame.f_code.co_filename):
            yield frame
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__":
                return  # Above a cell's code, there can only be the line that calls its magic.
        frame = frame.f_back


def current_stack() -> tuple[Place, ...]:
    frames = itertools.islice(learners_frames(), MOST_CALLERS)
    return tuple([Place(frame.f_code.co_filename, frame.f_lineno) for frame in frames])


def current_place() -> Place:
    frame: FrameType | None = sys._getframe(1)
    while frame and not is_learners(frame.f_code.co_filename):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno) if frame else NOWHERE
