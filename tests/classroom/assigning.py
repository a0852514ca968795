"""Notebooks of exercises as instructors write them, for the tests of `tensorkit assign`."""

import importlib.util
import re
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
IMPORTS = "import tensorkit as torch\nfrom tensorkit.course import exercise"
SOLUTION = "x.t()[-1]"
DEFINITION = f"""\
@exercise(inputs=lambda torch: [torch.arange(6).reshape(2, 3), torch.arange(7001, 7013).reshape(4, 3)])
def last_column(x):
    return {SOLUTION}


@last_column.mistake("That is the last row.")
def _(x):
    return x[-1]"""
BLANK = "def answer(x):\n    return ...\n\n\nlast_column.check(answer)"


def write_notebook(path, *cells):
    """A string is a code cell."""
    cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


def prose(text, **metadata):
    return nbformat.v4.new_markdown_cell(text, metadata=metadata)


def learners_text(source):
    """The source notebook's cells, less the regions that nbgrader takes out."""
    return without_hidden_regions("\n".join(cell.source for cell in source.notebook.cells))


def without_hidden_regions(text):
    return re.sub(r"### BEGIN (SOLUTION|HIDDEN TESTS).*?### END \1", "", text, flags=re.DOTALL)


def python_with(tool):
    """This Python if it has the tool, or else the one that `make grading` and `make docs` install into."""
    if importlib.util.find_spec(tool):
        return Path(sys.executable)
    extras = ROOT / ".venv-extras"
    if not any(any(extras.glob(f"{lib}/site-packages/{tool}")) for lib in ("lib/*", "Lib")):
        pytest.skip(f"{tool} is not installed")
    return extras / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
