"""What an assignment hands out, withholds and marks. None of this needs nbgrader."""

import logging
import re
import sys
import traceback
import warnings

import nbformat
import pytest
from classroom.assigning import BLANK, DEFINITION, IMPORTS, ROOT, SOLUTION, learners_text, prose, write_notebook

import tensorkit
from tensorkit.classroom.errors import UserError
from tensorkit.classroom.grading import running_nbgrader
from tensorkit.classroom.grading.marking import require_right
from tensorkit.classroom.grading.source import make_source
from tensorkit.commands import main
from tensorkit.course.lesson_files import find_lesson, lesson_paths

INPUTS = "lambda torch: [torch.arange(7001, 7007).reshape(2, 3)]"
FILLED = BLANK.replace("...", "x[:, 2]")
LAYOUTS = {
    "a cell each": [IMPORTS, DEFINITION, BLANK],
    "one cell": [f"{IMPORTS}\n{DEFINITION}\n{BLANK}"],
    "filled in": [IMPORTS, DEFINITION, FILLED],
    "never checked": [IMPORTS, DEFINITION],
    "checked later": [IMPORTS, DEFINITION, "def answer(x):\n    pass", "v = last_column.check(answer=answer)", "v"],
    "asserted": [IMPORTS, DEFINITION, "def answer(x):\n    return x[:, 2]\nassert last_column.check(answer)"],
    "a lambda": [IMPORTS, DEFINITION, "answer = lambda x: x[:, 2]; n = 2\nprint(last_column.check(answer))"],
    "a model answer too": [IMPORTS, DEFINITION, FILLED.replace("answer", "model"), BLANK, "print(model)"],
    "tried above": [IMPORTS, DEFINITION, "def answer(x):\n    return x[:, 2]", BLANK],
    "tried below": [IMPORTS, DEFINITION, BLANK, "def my_answer(x):\n    return x[:, 2]", "my_answer(torch.eye(3))"],
    "asks for the solution": [IMPORTS, DEFINITION, BLANK, "last_column.solution()", "%time last_column.hint()"],
    "magics": [f"%matplotlib inline\n{IMPORTS}", f"%%time\n{DEFINITION}", f"%%time\n{BLANK}", "here = !echo"],
    "markers": [
        IMPORTS,
        DEFINITION,
        BLANK.replace("return ...", "### BEGIN SOLUTION\n    return x[:, 2]\n    ### END SOLUTION"),
    ],
    "comments": [IMPORTS, f"# It is {SOLUTION}.\n{DEFINITION}\n# Or x[:, 2].", BLANK],
    "helpers": [
        IMPORTS,
        f"def helper(x):\n    return {SOLUTION}\n\ncases = {INPUTS}",
        "@exercise(inputs=cases)\ndef last_column(x):\n    return helper(x)",
        BLANK,
    ],
    "an answer's helper": [IMPORTS, DEFINITION, "def pick(x):\n    return x[:, 2]", BLANK.replace("...", "pick(x)")],
    "a class behind it": [
        IMPORTS,
        DEFINITION,
        prose("Finish `Pick`."),
        "class Pick:\n    def on(x):\n        return x[:, 2]\n" + BLANK.replace("...", "Pick.on(x)"),
    ],
    "no decorator": [
        "from tensorkit.course import Exercise as Task\nimport tensorkit as torch",
        f"def reference(x):\n    return {SOLUTION}",
        "reference(torch.eye(2))",
        f"last_column = Task(reference, inputs={INPUTS})",
        BLANK,
    ],
    "one name for both": [
        IMPORTS,
        f"{DEFINITION}\ntask = last_column",
        "def last_column(x):\n    ...\ntask.check(last_column)",
    ],
    "in a dict": [IMPORTS, DEFINITION, "tasks = {1: last_column}", BLANK.replace("last_column", "tasks[1]")],
    "from a module": [IMPORTS, "from mine import last_column", BLANK],
    "a whole module": [IMPORTS, "import mine", BLANK.replace("last_column", "mine.last_column")],
    "a star": [IMPORTS, "from mine import *", BLANK],
    "a package": [IMPORTS, "import week.tasks", BLANK.replace("last_column", "week.tasks.last_column")],
    "another folder": [IMPORTS, "import sys\nsys.path.append('week')", "from tasks import last_column", BLANK],
    "tagged": [IMPORTS, DEFINITION, BLANK, prose(f"```\nreturn {SOLUTION}\n```", tags=["instructor-only"])],
}


@pytest.fixture
def sourced(tmp_path, monkeypatch):
    """Make a notebook's source and keys, and move to where nbgrader would run a learner's copy."""
    (tmp_path / "week").mkdir()
    for module in ("mine.py", "week/tasks.py"):
        (tmp_path / module).write_text(f"{IMPORTS}\n{DEFINITION}", encoding="utf-8")

    def make(*cells, path=None):
        source = make_source(path or write_notebook(tmp_path / "own.ipynb", *cells), "ps", 1)
        source.write_keys(tmp_path / "course/keys/ps")
        (tmp_path / "course/autograded/learner-01/ps").mkdir(parents=True)
        monkeypatch.chdir(tmp_path / "course/autograded/learner-01/ps")
        return source

    yield make
    tensorkit.cuda.simulate(False)  # The lesson on devices switches it on.
    for name in ("mine", "week", "week.tasks", "tasks"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_solution_is_handed_out_and_the_key_still_marks(sourced, layout):
    source = sourced(*LAYOUTS[layout])
    text = learners_text(source)
    (name,) = source.questions

    for secret in (
        SOLUTION,
        "x[:, 2]",
        "7001",
        "last row",
        ".check(",
        ".solution(",
        ".hint(",
        "mine",
        "tasks",
        "model",
    ):
        assert secret not in text
    assert f"def {name}(x):" in text or f"{name} = ..." in text
    assert "import tensorkit as torch" in text
    require_right("ps", name, lambda x: x[:, -1])
    with pytest.raises(AssertionError, match="shape"):
        require_right("ps", name, lambda x: x[-1])


def test_what_the_learner_needs_is_kept(sourced):
    source = sourced(
        IMPORTS,
        prose("Use `turn(x)`."),
        "def turn(x):\n    return x.t()  # Rows become columns.",
        "grid = torch.eye(3)\ngrid[0] = 5",
        "@exercise(inputs=lambda torch: [grid.clone()])\ndef last_column(x):\n    return turn(x)[-1]",
        "print(grid)",
        BLANK.replace("...", "x[-1]  # Find the bug."),
    )
    text = learners_text(source)
    assert all(kept in text for kept in ("# Rows become columns.", "grid[0] = 5", "x[-1]  # Find the bug."))
    assert [statement.place for statement in source.withheld] == [
        "cell 5, `def last_column(x)`",
        "cell 7, `last_column.check(answer)`",
    ]
    assert [statement.place for statement in source.shared] == ["cell 3, `def turn(x)`"]
    require_right("ps", "answer", lambda x: x[:, 2])


def test_a_filled_in_class_keeps_its_methods_and_docstring(sourced):
    answer = 'class Pick:\n    """Pick."""\n    def __new__(cls, x):\n        return x[:, 2]\nlast_column.check(Pick)'
    text = learners_text(sourced(IMPORTS, DEFINITION, answer))
    assert 'class Pick:\n    """Pick."""\n\n    def __new__(cls, x):\n        ...' in text


PREDICTING = "from tensorkit.course import predict\nimport tensorkit.course as course\nx = torch.arange(3)"


@pytest.mark.parametrize(
    ("filled", "released"),
    [
        ("predict(x, guess=[0, 1, 2])", "predict(x, guess=...)"),
        (
            "course.predict(guess = (\n    3,\n), value=x.shape)  # Why?",
            "course.predict(guess = ..., value=x.shape)  # Why?",
        ),
        ("predict('é', guess='é'); predict(1, guess=2)", "predict('é', guess=...); predict(1, guess=...)"),
        ("%time y = x\nprint(predict(y, guess=-1))", "%time y = x\nprint(predict(y, guess=...))"),
        ("from tensorkit.course import predict as p\np(1, guess=1)", "p(1, guess=...)"),
        ("mine = [0, 1, 2]\npredict(x, guess=mine)", "mine = ...\npredict(x, guess=mine)"),
        ("a = 0\npredict(x, guess=[a, 1, 2])", "a = ...\npredict(x, guess=...)"),
        ("n = 3\npredict(torch.ones(n).sum(), guess=n)", "n = 3\npredict(torch.ones(n).sum(), guess=...)"),
        ("predict(x.dtype, guess=torch.int64)", "predict(x.dtype, guess=...)"),
        ("predict(x, guess=[..., ..., ...])", "predict(x, guess=[..., ..., ...])"),
        ("dict(guess=1.5)", "dict(guess=1.5)"),
    ],
)
def test_a_guess_is_not_handed_out(sourced, filled, released):
    source = sourced(IMPORTS, PREDICTING, filled, DEFINITION, BLANK)
    assert released in learners_text(source)
    assert source.emptied == ([] if filled == released else ["cell 3, a guess"])


def test_a_lesson_that_the_instructor_worked_through_is_handed_out_as_new(sourced, tmp_path):
    notebook = nbformat.read(find_lesson("05"), as_version=4)
    untouched = learners_text(make_source(find_lesson("05"), "ps", 1))
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.source = cell.source.replace("guess=...", "guess=[1, 2]")
        cell.source = cell.source.replace("position += move", "position = position + move")  # The bug hunt, fixed.
        cell.source = cell.source.replace("return ...", "return image[1:-1, 1:]")  # Nearly right.
        cell.source = cell.source.replace("cap.check(cap)", "cap.solution()")
    notebook.cells.append(nbformat.v4.new_code_cell("exercises.inside.check(lambda x: x[1:-1, 1:-1])"))
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    assert learners_text(sourced(path=tmp_path / "mine.ipynb")) == untouched


def test_outputs_and_stray_metadata_are_not_handed_out(sourced):
    cell = nbformat.v4.new_code_cell("1", metadata={"note": SOLUTION})
    cell.outputs = [nbformat.v4.new_output("stream", text=SOLUTION)]
    assert SOLUTION not in nbformat.writes(sourced(IMPORTS, DEFINITION, cell, BLANK).notebook)


def test_names_in_the_gradebook_are_unique_and_ascii(sourced):
    second = f"{DEFINITION}\n{BLANK}"
    assert list(sourced(IMPORTS, second, second, second.replace("answer", "ответ")).questions) == [
        "answer",
        "answer-2",
        "question",
    ]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["x = 1"], "has no exercise"),
        ([DEFINITION], "cell 1, `def last_column.x.` raises NameError"),
        ([IMPORTS, DEFINITION.replace(SOLUTION, "1 / 0"), FILLED], "the exercise itself raises ZeroDivisionError"),
        ([IMPORTS, DEFINITION, BLANK, prose(f"```python\n  return {SOLUTION}\n```")], "cell 4 spells out"),
        ([IMPORTS, "from mine import *", BLANK, f"def old(x):\n    # return {SOLUTION}\n    pass"], "spells out"),
        ([IMPORTS, DEFINITION, "for f in [len]:\n    last_column.check(f)"], "outside any loop"),
        ([IMPORTS, "import mine", BLANK.replace("...", "mine.torch").replace("last", "mine.last")], "uses `mine`"),
        ([IMPORTS, DEFINITION, BLANK, "### BEGIN SOLUTION\na = 1\nb = 2\n### END SOLUTION"], "half of"),
        ([IMPORTS, DEFINITION, BLANK, "# predict(1, guess=1)"], "cell 4 has a filled-in guess"),
        ([IMPORTS, DEFINITION, BLANK, "%time predict(1, guess=1)"], "cell 4 has a filled-in guess"),
        ([IMPORTS, DEFINITION, BLANK, "predict(1,\n guess=1"], "cell 4 has a filled-in guess"),
        ([prose("Explain.", nbgrader={})], "nbgrader notebook already"),
    ],
)
def test_a_notebook_that_cannot_be_assigned_safely_is_refused(sourced, cells, reason):
    with pytest.raises(UserError, match=reason):
        sourced(*cells)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"nbformat": 4, "cells": 3}', "\x00\xff"])
def test_a_corrupt_notebook_is_refused(tmp_path, text):
    (tmp_path / "own.ipynb").write_bytes(text.encode("latin-1"))
    with pytest.raises(UserError, match="not a valid notebook"):
        make_source(tmp_path / "own.ipynb", "ps", 1)


def test_a_noisy_right_answer_writes_nothing_to_stderr(sourced, capsys, caplog):
    def noisy(x):
        warnings.warn("old", stacklevel=1)
        logging.warning("logged")
        print("50%", file=sys.stderr)
        return x[:, -1]

    sourced(IMPORTS, DEFINITION, BLANK)
    with warnings.catch_warnings(action="error"):
        require_right("ps", "answer", noisy)
    assert capsys.readouterr() == ("Right, on 2 inputs out of 2.\n", "")
    assert not caplog.records


@pytest.mark.parametrize("stop", [SystemExit, KeyboardInterrupt, ZeroDivisionError])
def test_an_answer_that_stops_fails_with_no_line_of_the_key(sourced, stop):
    def answer(x):
        raise stop

    sourced(IMPORTS, DEFINITION, BLANK)
    with pytest.raises(AssertionError) as failure:
        require_right("ps", "answer", answer)
    assert failure.value.__context__ is None
    assert [frame.name for frame in traceback.extract_tb(failure.tb)[1:]] == ["require_right"]


def test_a_missing_key_is_named(sourced):
    sourced(IMPORTS, DEFINITION, BLANK)
    with pytest.raises(FileNotFoundError, match=r"check-other\.py is missing"):
        require_right("ps", "other", len)


WITH_EXERCISES = [path for path in lesson_paths() if ".check(" in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("lesson", WITH_EXERCISES, ids=lambda path: path.stem)
def test_each_exercise_of_a_lesson_is_asked_and_its_solution_earns_the_mark(sourced, lesson):
    source = sourced(path=lesson)
    code = [cell.source for cell in nbformat.read(lesson, as_version=4).cells if cell.cell_type == "code"]
    assert len(source.questions) == len(set(re.findall(r"(\w+)\.check\(", "\n".join(code))))
    assert source.withheld == source.emptied == []
    for name, question in source.questions.items():
        assert question.status != "right"
        assert question.statement.text.strip() in learners_text(source)
        require_right("ps", name, question.exercise._solution)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["no-such-lesson"], "no lesson is called"),
        (["folder/absent.ipynb"], "there is no file"),
        (["absent.ipynb"], "there is no file"),
        (["tensors.ipynb"], "there is no file"),  # Not lesson 1, whose name ends so.
        (["own.ipynb", "--name", "../up"], "cannot be called"),
        (["own.ipynb", "--name", ""], "cannot be called"),
        (["own.ipynb", "--points", "0"], "more than 0"),
        (["own.ipynb", "--points", "nan"], "more than 0"),
        (["own.ipynb", "--course", "own.ipynb"], "needs a folder"),
        (["own.ipynb", "--include", "absent.csv"], "no such file"),
        (["own.ipynb", "--include", "mine.py"], "would hand out mine.py"),
        (["own.ipynb", "--include", "."], "would hand out own.ipynb"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(tmp_path, monkeypatch, words, reason):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running_nbgrader, "has_nbgrader", lambda: True)
    (tmp_path / "mine.py").write_text(f"{IMPORTS}\n{DEFINITION}", encoding="utf-8")
    write_notebook(tmp_path / "own.ipynb", "from mine import last_column", BLANK)
    with pytest.raises(SystemExit, match=reason):
        main(["assign", *words])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.py", "own.ipynb"]


def test_without_nbgrader_it_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(running_nbgrader, "has_nbgrader", lambda: False)
    with pytest.raises(SystemExit, match="make grading"):
        main(["assign", "05", "--course", str(tmp_path / "course")])
    assert not (tmp_path / "course").exists()


def test_a_missing_data_file_is_found_out_before_the_learner_meets_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running_nbgrader, "has_nbgrader", lambda: True)
    (tmp_path / "data.csv").write_text("1", encoding="utf-8")
    write_notebook(tmp_path / "own.ipynb", IMPORTS, "open('data.csv').close()", DEFINITION, BLANK)
    with pytest.raises(SystemExit, match=r"(?s)data\.csv.*--include"):
        main(["assign", "own.ipynb"])
    assert not (tmp_path / "my-course").exists()


def test_the_guides_example_is_assigned_and_marked(sourced):
    guide = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    source = sourced(*re.findall(r"```python\n(.*?)```", guide, re.DOTALL))
    assert "mean" not in learners_text(source)
    require_right("ps", "centered", lambda x: x - x.mean(1)[:, None])
    with pytest.raises(AssertionError, match="That centers the columns"):
        require_right("ps", "centered", lambda x: x - x.mean(0))
