"""What must hold for every lesson. To test only one, name it: `pytest tests/notebooks -k 05-views`."""

import copy
import os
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

WITH_CODE = [path for path in lesson_paths() if path.stem != "glossary"]
every_lesson = pytest.mark.parametrize("lesson", WITH_CODE, ids=lambda path: path.stem)

# A quarter of a notebook's cells may be tensorkit-only. These need the simulated GPU, or a graph for each error.
TAGGED_SHARE = {"13-devices": 1 / 2, "error-clinic": 1 / 3}

WATCH = """
import sys as _sys
_network = []
_sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and _network.append(event))
"""
REPORT = "print(_network)"


@pytest.fixture(scope="module", autouse=True)
def no_gpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        yield


def nbval(*paths):
    """nbval with no sanitizing rule: nothing in a lesson's outputs changes from run to run."""
    plugins = ["-p", "nbval.plugin", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", *plugins, "--nbval", "--nbval-current-env", "-rp", *paths]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # The other plugins are slow to load.
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", errors="replace")


@pytest.fixture(scope="module")
def nbval_report(request):
    """One run for all the selected lessons, because nbval takes longer to start than a lesson takes to run."""
    tests = [item for item in request.session.items if "nbval_report" in getattr(item, "fixturenames", ())]
    return nbval(*(test.callspec.params["lesson"] for test in tests)).stdout


@every_lesson
def test_nbval_finds_every_output_as_committed(lesson, nbval_report):
    passed = re.findall(rf"^PASSED .*{re.escape(lesson.name)}::Cell \d+", nbval_report, re.MULTILINE)
    failures = re.findall(
        rf"^_+ \S*{re.escape(lesson.name)}::.*?(?=^_+ |^=+ |\Z)", nbval_report, re.MULTILINE | re.DOTALL
    )
    details = "".join(failures)[:4000] or nbval_report[-4000:]
    assert len(passed) == len(code_cells(read(lesson))), f"If the change is meant, run `make lessons`.\n{details}"


def test_nbval_notices_a_changed_picture(tmp_path):
    notebook = read(find_lesson("05-views"))
    data = next(data for cell in code_cells(notebook) for data in shown(cell) if "Storage A" in str(data))
    data["text/plain"] = data["text/plain"].replace("Storage A", "Storage Z")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    assert "1 failed" in nbval(tmp_path / "changed.ipynb").stdout


def test_errors_that_name_cells_need_no_sanitizing_rule(tmp_path):
    sources = ["import tensorkit as torch", "y = torch.ones(2, requires_grad=True).exp()", "y += 1\ny.sum().backward()"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.cells[-1].metadata.tags = [RAISES]
    [error] = shown(run(notebook, tmp_path).cells[-1])
    assert "Cell In[2], line 1:  y = torch.ones" in error
    assert "this cell, line 1:  y += 1" in error
    nbformat.write(notebook, tmp_path / "instructors.ipynb")
    assert "3 passed" in nbval(tmp_path / "instructors.ipynb").stdout


@every_lesson
def test_it_shows_the_same_on_pytorch(lesson):
    import_pytorch()
    on_pytorch = run(read(lesson), lesson.parent, "torch")
    for ours, theirs in zip(code_cells(read(lesson)), code_cells(on_pytorch), strict=True):
        if OURS not in tags(ours):
            assert comparable(theirs) == comparable(ours), ours.id
        # Our message may say more, but PyTorch must refuse too. Without a GPU, it fails for another reason.
        if RAISES in tags(ours) and "cuda.simulate()" not in ours.source:
            assert errors(theirs) == errors(ours), ours.id


@every_lesson
def test_each_cell_can_be_run_twice_and_offline(lesson):
    notebook = read(lesson)
    twice = [copy.deepcopy(cell) for cell in code_cells(notebook) for _ in range(2)]
    notebook.cells = [nbformat.v4.new_code_cell(WATCH), *twice, nbformat.v4.new_code_cell(REPORT)]
    _, *twice, report = run(notebook, lesson.parent).cells
    second_runs = twice[1::2]
    assert {cell.id: comparable(cell) for cell in second_runs} == outputs(read(lesson))
    assert shown(report) == ["[]\n"]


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
    if "clinic" in lesson.name:  # Errors are its subject, and test_error_clinic.py holds each to PyTorch's words.
        cells = [cell for cell in cells if RAISES not in tags(cell)]
    assert sum(OURS in tags(cell) for cell in cells) <= TAGGED_SHARE.get(lesson.stem, 1 / 4) * len(cells)


def test_a_lesson_is_found_by_part_of_its_name():
    assert find_lesson("05").name == find_lesson("05-views").name == "05-views-and-copies.ipynb"
    with pytest.raises(FileNotFoundError, match=r"no lesson is called 'veiws': try .*05-views-and-copies"):
        find_lesson("veiws")


def test_a_refresh_that_fails_leaves_the_notebook_as_it_was(tmp_path):
    path = tmp_path / "broken.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    with pytest.raises(Exception, match="ZeroDivisionError"):
        refresh(path)
    assert path.read_bytes() == before
