"""Which notebook `tensorkit collect` takes, and what it makes of it. test_autograde.py has the real nbgrader."""

import copy
from pathlib import Path

import nbformat
import pytest
from classroom.assigning import BLANK, DEFINITION, IMPORTS, prose, without_hidden_regions, write_notebook
from classroom.downloading import blackboard, canvas, moodle
from classroom.handing_in import LESSON, RIGHT, answered, contents, fresh, write, zipped

from tensorkit.classroom.grading import collecting, running_nbgrader
from tensorkit.classroom.grading.source import make_source
from tensorkit.classroom.saved_results import grade_id
from tensorkit.commands import main
from tensorkit.course.lesson_files import find_lesson

FILE = "ps-assignment.ipynb"
PICTURE = {"dot.png": {"image/png": "AAAA"}}


@pytest.fixture(autouse=True)
def without_nbgrader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running_nbgrader, "has_nbgrader", lambda: True)
    monkeypatch.setattr(collecting, "run_nbgrader", lambda *_: None)


def released(name, path=None):
    """An assignment with two questions that share a function's name, unless `path` is given."""
    task = prose("![](attachment:dot.png)")
    task["attachments"] = PICTURE
    path = path or write_notebook(Path("own.ipynb"), IMPORTS, task, DEFINITION, BLANK, DEFINITION, BLANK)
    source = make_source(path, name, 1)
    for cell in source.notebook.cells:
        cell.source = without_hidden_regions(cell.source)
    write(Path("my-course/release", name), {f"{name}-assignment.ipynb": source.notebook})
    return source.notebook


@pytest.fixture
def release():
    return released("ps")


def filled(release, answer):
    notebook = copy.deepcopy(release)
    for cell in notebook.cells:
        cell.source = cell.source.replace("return ...", f"return {answer}")
    return notebook


def collect(files, name="ps"):
    main(["collect", str(write(Path("in"), files)), "--name", name])
    return {path.parts[2]: nbformat.read(path, 4) for path in Path("my-course/submitted").glob("*/*/*.ipynb")}


def answers(sheet):
    return [cell.source.split("return ")[1].split()[0] for cell in sheet.cells if grade_id(cell).startswith("answer")]


@pytest.mark.parametrize("site", [canvas, blackboard])
def test_the_newest_attempt_with_answers_is_taken(release, site, capsys):
    old, new = {FILE: filled(release, "old")}, {FILE: filled(release, "new")}
    files = site("a", "101", old, {"work.zip": zipped(new)}) | site("b", "102", old, {FILE: release}, {FILE: b"{"})
    sheets = collect(files | site("c", "103", {"notes.ipynb": fresh()}))
    assert {student: answers(sheet)[0] for student, sheet in sheets.items()} == {"a_101": "new", "b_102": "old"}
    told = capsys.readouterr().out
    assert f"a: Not graded, though with answers too: {FILE}" in told
    assert "b: An earlier hand-in counts" in told
    assert "c: No notebook of theirs is the assignment ps." in told


def test_of_copies_in_one_attempt_the_fullest_and_then_the_last_download_is_taken(release):
    half = filled(release, "half")
    del half.cells[-2:]
    files = moodle("A", 1, {FILE: filled(release, "first"), "ps-assignment (1).ipynb": filled(release, "second")})
    files |= moodle("B", 2, {FILE: filled(release, "whole"), "ps-assignment (1).ipynb": half})
    files |= moodle("C", 3, {"ps-before-restore.ipynb": filled(release, "spare"), FILE: filled(release, "own")})
    sheets = collect(files)
    assert [answers(sheets[student])[0] for student in sorted(sheets)] == ["second", "whole", "own"]


@pytest.mark.parametrize("is_stamped", [True, False], ids=["today's", "from 0.1.0"])
def test_another_assignment_with_the_same_questions_is_not_taken(release, is_stamped):
    mine, other = filled(release, "mine"), filled(released("ps2"), "other")
    if not is_stamped:
        del mine.metadata["tensorkit"], other.metadata["tensorkit"]
    sheets = collect(canvas("a", 1001, {"renamed.ipynb": mine}, {"ps2-assignment.ipynb": other}))
    assert answers(sheets["a_1001"]) == ["mine", "mine"]


def without_metadata(notebook):
    for part in (notebook, *notebook.cells):
        part.metadata.clear()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (without_metadata, ["x", "x"]),
        (lambda notebook: notebook.cells.insert(3, copy.deepcopy(notebook.cells[2])), ["x", "x"]),
        (lambda notebook: notebook.cells.pop(3), ["x", "x"]),
        (lambda notebook: notebook.cells.pop(2), ["x", "..."]),
        (lambda notebook: notebook.cells.insert(0, notebook.cells.pop(3)), ["x", "x"]),
        (lambda notebook: notebook.cells.append({"cell_type": 3, "source": None, "attachments": []}), ["x", "x"]),
    ],
    ids=["no metadata", "answer copied", "check deleted", "answer deleted", "check moved up", "a broken cell"],
)
def test_each_check_follows_its_answer_whatever_the_learner_did(release, change, expected):
    notebook = filled(release, "x")
    change(notebook)
    sheet = collect({"a.ipynb": notebook})["a"]
    nbformat.validate(sheet)
    ids = list(filter(None, map(grade_id, sheet.cells)))
    assert sorted(zip(ids[::2], ids[1::2], strict=True)) == [
        (f"answer-{n}", f"check-{n}") for n in ("answer", "answer-2")
    ]
    assert answers(sheet) == expected
    assert [cell.attachments for cell in sheet.cells if cell.cell_type == "markdown"] == [PICTURE]


def test_the_lesson_stands_in_for_an_assignment_made_from_it(capsys):
    release = released("views", find_lesson("05"))
    files = moodle("A", 1, {LESSON: answered(RIGHT), "views-assignment.ipynb": release})
    files |= moodle("B", 2, {LESSON: answered(RIGHT), "x.ipynb": filled(release, "own")})
    sheets = collect(files | moodle("C", 3, {LESSON: fresh()}), "views")
    inside = {name: next(c.source for c in s.cells if grade_id(c) == "answer-inside") for name, s in sheets.items()}
    assert sorted(inside) == ["A_1", "B_2"]
    assert RIGHT["inside"] in inside["A_1"]
    assert "return own" in inside["B_2"]
    assert "A: The answers are taken from the lesson" in capsys.readouterr().out


def test_a_zip_of_renamed_assignments_and_names_that_nbgrader_would_misread(release):
    names = ["Roé, M. [2]", "a b", "A_b", "=1+1", "学生", "*"]
    sheets = collect({"all.zip": zipped({f"{name}.ipynb": filled(release, "x") for name in names})})
    assert set(sheets) == {"Roé_M._2", "a_b", "A_b-2", "1_1", "学生", "learner"}


def test_collecting_again_regrades_only_changed_work_and_keeps_the_older(release):
    old, new = {FILE: filled(release, "old")}, {FILE: filled(release, "new")}
    collect(canvas("a", 101, old) | canvas("b", 102, old))
    write(Path("my-course/autograded"), {f"{student}/ps/{FILE}": b"marks" for student in ("a_101", "b_102")})
    sheets = collect(canvas("a", 101, old, new))
    assert answers(sheets["a_101"]) == ["new", "new"]
    assert list(contents(Path("my-course/autograded"))) == [f"b_102/ps/{FILE}"]
    assert b"return old" in contents(Path("my-course/replaced"))[f"ps-a_101-1/submitted/{FILE}"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["in"], "has the assignments ps and ps2. Choose one with --name"),
        (["in", "--name", "../ps"], "has no assignment '../ps'. It has ps and ps2"),
        (["in", "--course", "in"], "in has no assignment"),
        (["nowhere", "--name", "ps"], "there is no file or folder nowhere"),
        (["in", "--name", "ps"], r"(?s)found no copy of the assignment ps in in.*b\.zip was not read"),
    ],
)
def test_a_mistaken_command_names_the_cause_and_changes_nothing(release, words, cause):
    released("ps2")
    write(Path("in"), {"a.ipynb": answered(RIGHT), "b.zip": b"?"})
    with pytest.raises(SystemExit, match=cause):
        main(["collect", *words])
    assert [path.name for path in Path("my-course").iterdir()] == ["release"]


def test_the_report_says_why_an_assignment_shows_no_results(release, capsys):
    main(["report", str(write(Path("in"), canvas("a", 1001, {FILE: filled(release, "x")})))])
    assert "a: Handed in an assignment that has no saved check." in capsys.readouterr().out
