"""What a learner downloaded from version 0.1.0: every lesson, with the tour answered and one answer wrong."""

import ast
import csv
import zipfile
from pathlib import Path

import pytest
from classroom.handing_in import contents
from notebooks.running import code_cells, read, run, shown

from tensorkit.commands import main

STORED = Path(__file__).with_name("work_from_0.1.0.zip")


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored") / "my-lessons"
    main(["restore", str(STORED), str(folder)])
    return folder


def test_it_is_restored_whole(restored):
    with zipfile.ZipFile(STORED) as archive:
        assert contents(restored) == {name: archive.read(name) for name in archive.namelist()}


def test_it_is_reported(tmp_path):
    main(["report", str(STORED), "--csv", str(tmp_path / "learners.csv")])
    [row] = csv.DictReader((tmp_path / "learners.csv").read_bytes().decode("utf-8-sig").splitlines())
    assert (row["right"], row["wrong"], row["00-tour/row_shares"]) == ("3", "1", "wrong")


def test_its_answers_get_the_same_verdicts(restored):
    def marks(notebook):
        return [shown(cell)[-1]["text/plain"][0] for cell in code_cells(notebook) if ".check(" in cell.source]

    assert marks(run(read(restored / "00-tour.ipynb"), restored)) == list("✓✗✓✓")


def syntax_of(notebook):
    lines = "\n".join(cell.source for cell in code_cells(notebook)).splitlines()
    return ast.walk(ast.parse("\n".join(line for line in lines if not line.lstrip().startswith(("%", "!")))))


def test_whatever_its_lessons_import_is_still_there(restored):
    used = {}
    for path in restored.glob("*.ipynb"):
        nodes, imported = list(syntax_of(read(path))), {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tensorkit"):
                exec(ast.unparse(node), imported)
        for node in nodes:
            if isinstance(node, ast.Attribute) and (owner := ast.unparse(node.value)) in imported:
                used[path.stem, ast.unparse(node)] = hasattr(imported[owner], node.attr)
    assert len(used) > 100
    assert [name for name, is_there in used.items() if not is_there] == []
