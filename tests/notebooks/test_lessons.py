"""What must hold for every lesson. To test only one, name it: `pytest tests/notebooks -k 05-views`."""

import copy
import re
import subprocess
import sys

import nbformat
import pytest
from explain.libraries import import_pytorch
from notebooks.running import OURS, RAISES, code_cells, comparable, errors, outputs, read, run, shown, tags

from tensorkit.course.lesson_files import find_lesson, lesson_paths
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
    notebook = read(find_lesson("views-and-copies"))
    data = next(data for cell in code_cells(notebook) for data in shown(cell) if "Storage A" in str(data))
    data["text/plain"] = data["text/plain"].replace("Storage A", "Storage Z")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    assert "1 failed" in nbval(tmp_path / "changed.ipynb").stdout


@every_lesson
def test_it_shows_the_same_on_pytorch(lesson):
    import_pytorch()
    on_pytorch = run(read(lesson), lesson.parent, "torch")
    for ours, theirs in zip(code_cells(read(lesson)), code_cells(on_pytorch), strict=True):
        if OURS not in tags(ours):
            assert comparable(theirs) == comparable(ours), ours.id
        if RAISES in tags(ours):  # Our message may say more, but PyTorch must refuse too.
            assert errors(theirs) == errors(ours), ours.id


@every_lesson
def test_each_cell_can_be_run_twice(lesson):
    notebook = read(lesson)
    notebook.cells = [copy.deepcopy(cell) for cell in code_cells(notebook) for _ in range(2)]
    second_runs = run(notebook, lesson.parent).cells[1::2]
    assert {cell.id: comparable(cell) for cell in second_runs} == outputs(read(lesson))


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


@every_lesson
def test_its_tags_are_true_and_few(lesson):
    cells = code_cells(read(lesson))
    assert [cell.id for cell in cells if RAISES in tags(cell)] == [cell.id for cell in cells if errors(cell)]
    share = 1 / 2 if "devices" in lesson.name else 1 / 4  # That lesson needs the simulated GPU.
    assert sum(OURS in tags(cell) for cell in cells) <= share * len(cells)


def test_a_lesson_is_found_by_part_of_its_name():
    assert find_lesson("05").name == find_lesson("views").name == "05-views-and-copies.ipynb"
    with pytest.raises(FileNotFoundError, match=r"no lesson is called 'veiws': try .*05-views-and-copies"):
        find_lesson("veiws")


def test_a_refresh_that_fails_leaves_the_notebook_as_it_was(tmp_path):
    path = tmp_path / "broken.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    with pytest.raises(Exception, match="ZeroDivisionError"):
        refresh(path)
    assert path.read_bytes() == before
