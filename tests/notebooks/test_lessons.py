"""What must hold for every lesson."""

import copy
import re
import subprocess
import sys

import nbformat
import pytest
from explain.libraries import import_pytorch
from notebooks.running import code_cells, outputs, read, run, shown

from tensorkit.course.lesson_files import lesson_paths
from tensorkit.course.refresh import refresh
from tensorkit.course.save_hook import WIDGET_REFERENCE

every_lesson = pytest.mark.parametrize("lesson", lesson_paths(), ids=lambda path: path.stem)


def nbval(path):
    """nbval with no sanitising rule: nothing in a lesson's outputs changes from run to run."""
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-p", "no:cacheprovider", path]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")


@every_lesson
def test_nbval_finds_every_output_as_committed(lesson):
    result = nbval(lesson)
    assert result.returncode == 0, f"If the change is meant, run `make lessons`.\n{result.stdout[-4000:]}"
    assert f"{len(code_cells(read(lesson)))} passed" in result.stdout


def test_nbval_notices_a_changed_picture(tmp_path):
    notebook = read(lesson_paths()[0])
    data = next(data for cell in code_cells(notebook) for data in shown(cell) if "Storage A" in str(data))
    data["text/plain"] = data["text/plain"].replace("Storage A", "Storage Z")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    assert "1 failed" in nbval(tmp_path / "changed.ipynb").stdout


@every_lesson
def test_it_shows_the_same_on_pytorch(lesson):
    import_pytorch()
    assert outputs(run(read(lesson), lesson.parent, "torch")) == outputs(read(lesson))


@every_lesson
def test_each_cell_can_be_run_twice(lesson):
    notebook = read(lesson)
    notebook.cells = [copy.deepcopy(cell) for cell in code_cells(notebook) for _ in range(2)]
    second_runs = run(notebook, lesson.parent).cells[1::2]
    assert {cell.id: shown(cell) for cell in second_runs} == outputs(read(lesson))


@every_lesson
def test_it_reads_well_with_no_kernel(lesson):
    notebook, text = read(lesson), lesson.read_text(encoding="utf-8")
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))  # nbval never compares a cell that was not run.
    assert WIDGET_REFERENCE not in text
    assert "widgets" not in notebook.metadata
    assert not re.search(r"ipykernel_\d|site-packages|\"stderr\"", text)
    assert lesson.stat().st_size < 500_000


def test_a_refresh_that_fails_leaves_the_notebook_as_it_was(tmp_path):
    path = tmp_path / "broken.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    with pytest.raises(Exception, match="ZeroDivisionError"):
        refresh(path)
    assert path.read_bytes() == before
