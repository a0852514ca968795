"""What to say about `import tensorkit.something`, when there is no such module."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any

from . import missing


def refuse(name: str) -> None:
    """Raise in place of Python's bare error. A library that only asks `find_spec` still gets None."""
    parent, _, last = name.rpartition(".")
    steps = _import_steps()
    if "_find_and_load" not in steps:
        return
    reason = missing.reason(parent, last, dir(sys.modules[parent]))
    if "_handle_fromlist" in steps:  # Here Python would swallow a ModuleNotFoundError, and say less.
        raise ImportError(f"cannot import name '{last}' from '{parent}'{reason}", name=parent)
    raise ModuleNotFoundError(f"No module named '{name}'{reason}", name=name)


def _import_steps() -> set[str]:
    """The functions of Python's import machinery that led to the finder which called `refuse`."""
    steps = set()
    frame: FrameType | None = sys._getframe(3)
    while frame and frame.f_globals.get("__name__") in ("importlib._bootstrap", "_frozen_importlib"):
        steps.add(frame.f_code.co_name)
        frame = frame.f_back
    return steps


class _LastFinder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name.startswith("tensorkit."):
            refuse(name)


def install() -> None:
    sys.meta_path.append(_LastFinder())
