"""An instructor's own notebook, taken through the real nbgrader from `tensorkit assign` to marks and feedback."""

import csv
import os
import subprocess

import nbformat
import pytest
from classroom.assigning import BLANK, DEFINITION, IMPORTS, SOLUTION, prose, python_with, write_notebook
from classroom.downloading import blackboard, canvas, moodle
from classroom.handing_in import write, zipped

ANSWERS = {
    "right": "return x[:, -1]",
    "warns": "import warnings; warnings.simplefilter('always'); warnings.warn('old'); return x[:, -1]",
    "wrong": "return x[-1]",
    "blank": "return ...",
}
FILE = "ps1/ps1-assignment.ipynb"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return tmp_path_factory.mktemp("instructor")


@pytest.fixture(scope="module")
def run(desk):
    python = python_with("nbgrader")
    private = {name: str(desk / ".jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")}
    private["PYTHONUTF8"] = "1"  # nbgrader writes grades.csv in the system's encoding.
    private["PATH"] = os.pathsep.join([str(python.parent), os.environ["PATH"]])  # As activating it does.

    def run(*words, folder="my-course", works=True):
        environment = {**os.environ, **private}
        done = subprocess.run(
            [python, "-m", *words], cwd=desk / folder, env=environment, capture_output=True, encoding="utf-8"
        )
        assert (done.returncode == 0) == works, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def course(desk, run):
    (desk / "data.csv").write_text("1", encoding="utf-8")
    cells = [IMPORTS, "open('data.csv').close()", DEFINITION, prose("Return the last column."), BLANK]
    write_notebook(desk / "ps1.ipynb", *cells)
    told = run("tensorkit.commands", "assign", "ps1.ipynb", "--points", "2.5", "--include", "data.csv", folder=".")
    assert "The solutions earn full marks: 2.5." in told

    course = desk / "my-course"
    for learner, answer in ANSWERS.items():
        notebook = nbformat.read(course / "release" / FILE, as_version=4)
        notebook.cells[-2].source = notebook.cells[-2].source.replace("return ...", answer)
        if learner == "right":  # A copy of a cell has nbgrader's metadata too.
            notebook.cells.insert(-1, nbformat.from_dict({**notebook.cells[-2], "id": "copy"}))
        if learner == "warns":  # A deleted check is put back.
            del notebook.cells[-1]
        if learner == "wrong":  # Emptying the check does not pass it.
            notebook.cells[-1].source = "pass"
        (course / "submitted" / learner / "ps1").mkdir(parents=True)
        nbformat.write(notebook, course / "submitted" / learner / FILE)
    run("tensorkit.commands", "collect", *downloads(desk, course / "release" / FILE), folder=".")
    run("nbgrader", "autograde", "ps1")
    return course


def downloads(desk, release):
    """One from each site, beside the files that were put in place by hand."""
    text = release.read_text(encoding="utf-8")
    right, wrong = (text.replace("return ...", ANSWERS[answer]).encode() for answer in ("right", "wrong"))
    stripped = nbformat.reads(right.decode(), as_version=4)
    for cell in stripped.cells:
        cell.metadata.clear()
    sites = {
        "canvas.zip": canvas("leesam_LATE", 1001, {release.name: wrong}, {release.name: right}),
        "moodle.zip": moodle("Mary O'Neil-Roé", 7, {"work.zip": zipped({"ps1 (1).ipynb": stripped})}),
        "blackboard.zip": blackboard("Sam Lee", "s_lee", {"a.ipynb": wrong}, {"b.ipynb": right}, {"c.ipynb": b""})
        | blackboard("Sam Lee", "s_lee_2", {"ps1.pdf": b"%PDF"}),
    }
    write(desk, {name: zipped(files) for name, files in sites.items()})
    return sites


def marks(course, run):
    run("nbgrader", "export")
    with (course / "grades.csv").open(encoding="utf-8") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def test_only_the_right_answers_earn_the_marks(course, run):
    collected = {"leesam_1001": 2.5, "Mary_O_Neil-Roé_7": 2.5, "Sam_Lee_s_lee": 2.5, "Sam_Lee_s_lee_2": 0}
    assert marks(course, run) == {"right": 2.5, "warns": 2.5, "wrong": 0, "blank": 0, **collected}


def test_neither_the_release_nor_the_feedback_has_the_solution(course, run):
    run("nbgrader", "generate_feedback", "ps1", "--student", "wrong")
    assert "That is the last row." in (course / "feedback/wrong/ps1/ps1-assignment.html").read_text(encoding="utf-8")
    assert sorted(path.name for path in (course / "release/ps1").iterdir()) == ["data.csv", "ps1-assignment.ipynb"]
    assert [cell.source for cell in nbformat.read(course / "release" / FILE, as_version=4).cells[-2:]] == [
        "def answer(x):\n    return ...\n\n\n# Keep your answer in this cell.",
        "# 2.5 points. Hidden checks of `answer` run here when this notebook is graded.",
    ]

    texts = {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}
    telling = [path for path, text in texts.items() if SOLUTION.encode() in text or b"7001, 7013" in text]
    assert telling == [course / "keys/ps1/check-answer.py"]


def test_a_replacement_that_nbgrader_refuses_changes_nothing(course, desk, run):
    def files():
        return {p: p.read_bytes() for top in ("source", "keys", "release") for p in (course / top).rglob("*.*")}

    before = files()
    write_notebook(desk / "ps1.ipynb", IMPORTS, DEFINITION)  # The question has a new name, and marks hang on the old.
    assert "add --replace" in run("tensorkit.commands", "assign", "ps1.ipynb", folder=".", works=False)
    told = run("tensorkit.commands", "assign", "ps1.ipynb", "--replace", folder=".", works=False)
    assert "nbgrader refused" in told
    assert files() == before
