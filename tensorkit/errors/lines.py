"""Finding the learner's own line, for errors and warnings that point at it."""

from __future__ import annotations

import linecache
import os
import sys
import warnings
from types import CodeType, FrameType
from typing import Any, TypeAlias

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
STANDARD_LIBRARY = os.path.dirname(linecache.__file__) + os.sep  # Under Pyodide, a zip file that sysconfig omits.

# Code and an offset into it. Keeping the frame would keep all its variables alive.
Line: TypeAlias = tuple[CodeType, int]

_said: set[str] = set()


def learners_line(skip: int = 2) -> Line:
    """The innermost running line that is not tensorkit's. The caller knows that the first `skip` frames are."""
    frame = sys._getframe(skip)
    while PACKAGE_FOLDER in (code := frame.f_code).co_filename and (caller := frame.f_back):
        frame = caller
    return code, frame.f_lasti


def line_number(line: Line) -> int:
    code, offset = line
    return next((number or 0 for start, end, number in code.co_lines() if start <= offset < end), 0)


def describe(line: Line) -> str:
    """Such as "Cell In[3], line 2:  y += 1", or "this cell, line 2:  y += 1" while that cell is running."""
    filename, number = line[0].co_filename, line_number(line)
    place = place_name(filename, number)
    text = linecache.getline(filename, number).strip()
    return f"{place}:  {text}" if text else place


def place_name(filename: str, number: int) -> str:
    return f"{_cell_name(filename) or os.path.basename(filename)}, line {number}"


def _cell_name(filename: str) -> str | None:
    """A name for the notebook cell that was compiled under this file name, if there is one."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    counts = _cell_numbers(shell) if shell else {}
    if shell is None or filename not in counts:
        return None
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename == filename and frame.f_code.co_name.startswith(("<module>", "<cell line")):
            return "this cell"  # Unlike a number, this is the same at every run.
        frame = frame.f_back
    # nbval runs cells without counting them, so they are all In[1]. Number them as Run All would.
    return f"Cell In[{list(counts).index(filename) + 1 if shell.execution_count == 1 else counts[filename]}]"


def _cell_numbers(shell: Any) -> dict[str, int]:
    """The number of each cell that has run, by its file name."""
    if hasattr(shell.compile, "_filename_map"):
        return dict(shell.compile._filename_map)
    # IPython 7, which Colab has, does not keep the numbers. A cell's place in the history gives its own.
    history = {source.strip(): number for number, source in enumerate(shell.history_manager.input_hist_parsed)}
    cells = getattr(linecache, "_ipython_cache", {})
    return {name: history.get("".join(lines).strip(), 0) for name, (_, _, lines, _) in cells.items()}


def warn(message: str, category: type[Warning] = UserWarning, *, once: bool = False) -> None:
    """Warn at the learner's line."""
    if once and message in _said:
        return
    if once:
        _said.add(message)
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
