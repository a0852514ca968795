"""Telling the instructor's own exercises and modules from those that every learner has installed."""

import contextlib
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from ...course import lessons
from ...course.exercises import Exercise


@dataclass
class OwnModules:
    files: dict[str, Path] = field(default_factory=dict)  # Those that are not installed, by their names.
    secret: set[str] = field(default_factory=set)  # The names of those with a solution in them, installed or not.

    def has_own(self, packages: Iterable[str]) -> bool:
        return any(name.partition(".")[0] in packages for name in self.files)

    def has_secret(self, packages: Iterable[str]) -> bool:
        return any(name.partition(".")[0] in packages for name in self.secret)

    def layout(self) -> dict[Path, Path]:
        """Each file, by the path that it needs inside a folder to be imported from there."""
        return {
            Path(*file.parts[-(name.count(".") + 1 + (file.stem == "__init__")) :]): file
            for name, file in self.files.items()
        }


@contextlib.contextmanager
def noting_own_modules() -> Iterator[OwnModules]:
    """Find out which of them the block imports, and unload them afterward."""
    own, before = OwnModules(), set(sys.modules)
    installed = [Path(folder).resolve() for folder in (sys.prefix, sys.base_prefix, site.getusersitepackages())]
    try:
        yield own
    finally:
        for name in set(sys.modules) - before:
            contents = getattr(sys.modules[name], "__dict__", {})
            if not contents.get("__file__") or contents["__name__"].startswith("tensorkit"):
                continue
            if any(map(_is_own_exercise, contents.values())):
                own.secret.add(name)
            file = Path(contents["__file__"]).resolve()
            if file.is_file() and not any(map(file.is_relative_to, installed)):
                own.files[name] = file
        for name in set(sys.modules) - before:
            if own.has_own([name.partition(".")[0]]):
                del sys.modules[name]


def is_from_a_lesson(exercise: Exercise) -> bool:
    """Its solution is then no secret, for it is installed with tensorkit."""
    return str(getattr(exercise._solution, "__module__", "")).startswith(lessons.__name__)


def holds_own_exercise(value: object) -> bool:
    """Whether this is one of the instructor's exercises, or a list, dict or module with one in it."""
    if isinstance(value, ModuleType):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_is_own_exercise, value if isinstance(value, list | tuple) else [value]))


def _is_own_exercise(value: object) -> bool:
    return isinstance(value, Exercise) and not is_from_a_lesson(value)
