"""`tensorkit report`, on what people really hand in."""

import csv
import io
import tracemalloc
from pathlib import Path

import pytest
from classroom.handing_in import LESSON, RIGHT, WRONG, answered, cell_of, encoded, fresh, run_cell, write, zipped
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from tensorkit.classroom.archives import parse_notebook
from tensorkit.classroom.reports.progress import progress
from tensorkit.classroom.saved_results import State, Task, course, saved_results
from tensorkit.classroom.submissions import hand_ins
from tensorkit.commands import main
from tensorkit.course import predict
from tensorkit.course.lesson_files import lesson_paths
from tensorkit.course.lessons import views_and_copies

INSIDE = Task("05-views-and-copies", "inside")
OTHER = "06-storage-and-strides.ipynb"
GOOD, BAD, UNBEGUN = encoded(answered(RIGHT)), encoded(answered(WRONG)), encoded(fresh(OTHER))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_bytes().decode("utf-8-sig"))))


def report(files, *paths):
    write(Path("in"), files)
    main(["report", *(paths or ["in"]), "--csv", "learners.csv", "--exercises-csv", "exercises.csv"])
    return {row["learner"]: row for row in rows("learners.csv")}


def inside(files, *paths):
    return {name: row["/".join(INSIDE)] for name, row in report(files, *paths).items()}


def value(text):
    return new_output("execute_result", {"text/plain": text})


def displayed(text):
    return new_output("display_data", {"text/plain": text})


def printed(text):
    return new_output("stream", text=f"{text}\n")


def test_the_table_and_both_csv_files(capsys):
    both = answered({**WRONG, "cap": "readings[readings > limit] = limit", "dark_top": "return image"})
    learners = report({"learner-10.ipynb": both, "learner-2.ipynb": BAD, "学生.ipynb": GOOD})
    told = capsys.readouterr().out
    assert "results saved in the notebooks. Nothing was run" in told
    assert (
        "Learner     Right  Wrong  Unchecked   05  Stuck on\n"
        "learner-2       0      1          0  0/4  05 inside\n"
        "learner-10      1      2          0  1/4  05 inside, 05 dark_top\n"
        "学生            1      0          0  1/4\n"
    ) in told
    assert "2 saw: Right values, but it is a copy." in told
    assert [learners["learner-10"][column] for column in ("right", "wrong", "blank")] == ["1", "2", "1"]
    tallies = [(row["exercise"], row["wrong"], row["right"]) for row in rows("exercises.csv")]
    assert tallies == [("inside", "2", "1"), ("dark_top", "1", "0"), ("cap", "0", "1"), ("walk", "0", "0")]
    main(["report", "in", "--csv", "-"])
    assert capsys.readouterr().out.encode("utf-8-sig") == Path("learners.csv").read_bytes()


@pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.stem)
def test_a_lesson_that_was_only_run_has_every_exercise_blank(path):
    """A bug hunt says that it is wrong before anyone has touched it."""
    results = saved_results(parse_notebook(path.read_bytes()))
    exercises = [task for task in course().unanswered if task.lesson == path.stem]
    assert results == dict.fromkeys(exercises, (State.BLANK, "", True))
    assert bool(exercises) == path.name[0].isdigit()


CHECK = "exercises.inside.check(inside)"
DEFINED = f"def inside(image):\n    return image\n{CHECK}"
IS_RIGHT, IS_WRONG = (repr(views_and_copies.inside.check(f)) for f in (lambda x: x[1:-1, 1:-1], lambda x: x))
SYNTAX_ERROR = new_output("error", ename="SyntaxError", evalue="invalid syntax", traceback=[])


@pytest.mark.parametrize(
    ("source", "outputs", "state"),
    [
        (DEFINED, [], State.UNCHECKED),
        (DEFINED, [value("✓\u00a0Right")], State.RIGHT),
        (DEFINED, [value("○ Not answered yet.")], State.UNCHECKED),
        (f"def inside(image):\n    return image[..., 1:]\n{CHECK}", [], State.UNCHECKED),
        (f"def inside(image):\n    return ...  # Later.\n{CHECK}", [], State.BLANK),
        (f"def inside(image)\n{CHECK}", [SYNTAX_ERROR], State.WRONG),
        (f"print({CHECK})", [new_output("stream", text="a note\n✓ Right\n")], State.RIGHT),
        (f"print('✓ done')\n{DEFINED}", [new_output("stream", text="✓ done\n"), value("✗ No")], State.WRONG),
        (f"{DEFINED}\npredict(1, guess=1)", [value(repr(predict(1, guess=1)))], State.UNCHECKED),
        (f"{DEFINED}\npredict(1, guess=2)", [value(repr(predict(1, guess=2)))], State.UNCHECKED),
        (f"{DEFINED}\nprint('done')", [displayed(IS_RIGHT), printed("done")], State.RIGHT),
        (f"{DEFINED}\nprint('✓ done')", [displayed(IS_WRONG), printed("✓ done")], State.WRONG),
        (f"{DEFINED}\nprint('✓ done')", [printed("✓ done")], State.UNCHECKED),
        (f"{DEFINED}\n1 + 1", [displayed(IS_RIGHT), value("2")], State.RIGHT),
        (f"{DEFINED}\noops", [displayed(IS_RIGHT), SYNTAX_ERROR], State.RIGHT),
        (f"{DEFINED}\npredict(1, guess=2)", [displayed(IS_RIGHT), value(repr(predict(1, guess=2)))], State.RIGHT),
        (f"{DEFINED}\nexercises.cap.check(cap)", [displayed(IS_WRONG), value(IS_RIGHT)], State.WRONG),
        (f"{DEFINED}\nprint(exercises.cap.check(cap))", [displayed(IS_RIGHT), printed(IS_WRONG)], State.RIGHT),
        (f"{DEFINED}\nprint(exercises.cap.check(cap))", [printed(IS_RIGHT)], State.UNCHECKED),
        (f"verdict = {CHECK}\nprint(verdict)\nprint('done')", [printed(f"{IS_RIGHT}\ndone")], State.RIGHT),
        (f"print('✓ go')\nprint('Result:', {CHECK})", [printed(f"✓ go\nResult: {IS_WRONG}")], State.WRONG),
        (f"{DEFINED}\nexercises.cap.check(cap)", [value("✓ Right")], State.UNCHECKED),
        (f"# exercises.inside.solution()\n{DEFINED}", [value("✓ Right")], State.RIGHT),
        ("exercises.inside.solution()", [value("One solution:")], State.READ_SOLUTION),
    ],
)
def test_each_state(source, outputs, state):
    notebook = fresh()
    cell_of(notebook, "inside").update(source=source, outputs=outputs)
    assert saved_results(notebook)[INSIDE].state is state


def test_a_bug_hunt_counts_once_it_is_edited():
    notebook = fresh()
    cell = cell_of(notebook, "walk")
    cell["source"] = "".join(cell["source"]).replace("+= move", "-= move")
    run_cell(cell)
    assert saved_results(notebook)[Task(INSIDE.lesson, "walk")].state is State.WRONG


def test_cells_added_reordered_copied_and_deleted_and_nothing_is_run():
    notebook = answered(RIGHT)
    kept = [cell for cell in notebook["cells"] if cell["id"] not in ("imports", "exercise-cap")]
    added = [new_code_cell("open('ran', 'w')\nmodel.check()"), cell_of(answered(WRONG), "inside")]
    notebook["cells"] = [{**cell, "id": "same"} for cell in [*added, *reversed(kept), *added]]
    row = report({"learner.ipynb": notebook})["learner"]
    assert [row[column] for column in ("right", "wrong", "blank", "missing")] == ["1", "0", "2", "1"]
    assert not list(Path().rglob("ran"))


def test_two_lessons_in_one_notebook_keep_their_exercises_of_one_name_apart():
    def part(module, verdict):
        imports = new_code_cell(f"from tensorkit.course.lessons import {module} as exercises")
        return [imports, new_code_cell("exercises.accuracy.check(f)", outputs=[value(verdict)])]

    results = saved_results({"cells": part("operations", "✓ Right") + part("dtypes_and_promotion", "✗ No")})
    assert {task.lesson[:2]: result.state for task, result in results.items()} == {"03": State.RIGHT, "09": State.WRONG}


def test_an_instructors_own_notebook():
    checks = [new_code_cell(f"{name}.check(f)", outputs=[value("✗ No")]) for name in ("exercises.inside", "evens")]
    own = {"cells": [new_markdown_cell("# Week 1"), new_code_cell("import week1 as exercises"), *checks]}
    row = report({"learner.ipynb": own})["learner"]
    assert (row["Week 1/inside"], row["Week 1/evens"], row["wrong"]) == ("wrong", "wrong", "2")


def test_an_instructors_own_notebook_that_nobody_has_begun():
    blank = new_code_cell("def f(x):\n    return ...\n\nevens.check(f)", outputs=[value("○ Not answered yet.")])
    row = report({"learner.ipynb": {"cells": [new_markdown_cell("# Week 1"), blank]}})["learner"]
    assert (row["right"], row["notes"]) == ("0", "")


def work(lesson, around=""):
    return {f"{around}{LESSON}": lesson, f"{around}{OTHER}": UNBEGUN}


LAYOUTS = {
    "notebooks": {"a.ipynb": GOOD, "b.IPYNB": BAD},
    "endings added": {"a.ipynb.json": GOOD, "b.ipynb.txt": BAD},
    "endings lost": {"a.json": GOOD, "b": zipped({"homework": BAD})},
    "named after lessons": {f"a-{LESSON}": GOOD, f"a-{OTHER}": UNBEGUN, f"{LESSON[:-6]} b.ipynb": BAD},
    "folders": {**work(GOOD, "a/"), **work(BAD, "b/my-lessons/"), f"b/.ipynb_checkpoints/{LESSON}": GOOD},
    "zips": {"a.zip": zipped(work(GOOD)), "b.zip": zipped({**work(BAD, "x/"), f"__MACOSX/x/._{LESSON}": b"\0"})},
    "mixed": {"a.zip": zipped(work(GOOD)), "b.ipynb": BAD, "._b.ipynb": b"\0", "b.pdf": b"%PDF"},
    "a zip beside its contents": {"a.zip": zipped(work(GOOD)), **work(GOOD, "a/"), "b.ipynb": BAD},
    "renamed inside": {"a.zip": zipped({"draft.ipynb": BAD, "final.ipynb": GOOD}), "b/homework.ipynb": BAD},
    "kept copies": {**work(BAD, "a/"), f"a/{LESSON[:-6]}-before-reset.ipynb": GOOD, **work(BAD, "b/")},
    "a zip of zips": {"all.zip": zipped({"a/work.zip": zipped(work(GOOD)), "b/work.zip": zipped(work(BAD))})},
    "a zip of notebooks": {"all.zip": zipped({"week/a.ipynb": GOOD, "week/b.ipynb": BAD})},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_tells_whose_work_is_whose(layout):
    assert inside(LAYOUTS[layout]) == {"a": "right", "b": "wrong"}
    assert inside({}, *map(str, Path("in").iterdir())) == {"a": "right", "b": "wrong"}


def test_home_folders_groups_and_one_learner():
    files = {**work(GOOD, "mon/a/lessons/"), **work(BAD, "mon/b/lessons/"), "tue/a.ipynb": BAD}
    files |= {"tue/c.ipynb": BAD, "tue/d.ipynb": GOOD}
    assert list(inside(files)) == ["mon/a", "mon/b", "tue/a", "tue/c", "tue/d"]
    assert inside({}, "in/mon/a/lessons", "in/mon/b/lessons") == {"a": "right", "b": "wrong"}
    assert inside({}, "in/mon/a/lessons") == {"lessons": "right"}


def test_downloads_of_one_name_are_different_learners():
    assert list(inside({LESSON: GOOD, f"{LESSON[:-6]} (1).ipynb": BAD}).values()) == ["right", "wrong"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.zip", zipped(work(GOOD))[:500], "not a zip file, or only part"),
        ("x.zip", zipped({"a.txt": b""}), "holds no notebook"),
        ("x.zip", zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped(work(GOOD))})})}), "inside 3 other zips"),
        ("x.ipynb", GOOD[:500], "not a notebook, or only part"),
        ("x.ipynb", b"", "empty"),
        ("x.ipynb", b"[" * 100_000, "not a notebook"),
        ("x.ipynb", b'{"cells": [{"outputs": [1]}]}', "not a notebook"),
        ("x.ipynb", b'{"cells": [{"cell_type": "code", "source": 3}]}', "no notebook with exercises"),
        ("x.pdf", b"%PDF", "only notebooks and zip files"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_one_bad_file_among_thirty(name, content, cause, capsys):
    learners = report(
        {name: content, "marks.xlsx": zipped({"a": b""}), **{f"learner-{i}.ipynb": GOOD for i in range(29)}}
    )
    bad = learners.pop("x")
    assert cause in bad["notes"]
    assert cause in capsys.readouterr().out
    assert [row["right"] for row in learners.values()] == ["1"] * 29


def test_a_zip_neither_writes_nor_expands_without_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(hand_ins, "LARGEST_ZIP", 10**6)
    wide = zipped({f"{i}.ipynb": bytes(600_000) for i in range(5)})
    files = {"a.zip": zipped({"../../escaped.ipynb": GOOD}), "b.zip": wide, "c.zip": zipped({"wide.zip": wide})}
    learners = report(files)
    assert learners["a"]["right"] == "1"
    assert all("would unpack to more than 1 MB" in learners[name]["notes"] for name in "bc")
    assert not list(tmp_path.parent.glob("escaped.ipynb")) + list(tmp_path.rglob("escaped.ipynb"))


def test_names_stay_text(capsys):
    risky = ["=1+1", "+1", "-a", "@SUM(A1)", " =1", "\uff1d1", "007", "1e5", "3-4", "Mar 1", "TRUE", "#REF!"]
    plain = ["learner-01", "Ученик", "طالب", "学生", 'a, "b"; c', "May"]
    files = {f"{name}.ipynb": GOOD for name in [*risky, *plain, "e\u0301\x1b[2J\nx"]}
    assert set(report({"all.zip": zipped(files)})) == {*(f"'{name}" for name in risky), *plain, "é [2J x"}
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere"], "there is no file or folder nowhere"),
        (["in/empty"], "there is no notebook or zip file in"),
        (["in/bad.zip"], "bad.zip was not read: it is not a zip"),
        (["--csv", "in/a.ipynb", "in"], "no place for the CSV"),
        (["in", "--csv", "-", "--exercises-csv", "-"], "a file each"),
    ],
)
def test_a_mistaken_command_names_the_cause(words, cause):
    write(Path("in"), {"a.ipynb": GOOD, "bad.zip": b"?", "empty/notes.txt": b""})
    with pytest.raises(SystemExit, match=cause):
        main(["report", *words])


def test_only_one_notebook_is_in_memory_at_a_time():
    heavy = answered(RIGHT)
    heavy["cells"].append(new_markdown_cell("x" * 10**6))
    write(Path("in"), {f"learner-{i}.ipynb": encoded(heavy) for i in range(30)})
    course()
    tracemalloc.start()
    try:
        assert len(progress([Path("in")]).learners) == 30
        assert tracemalloc.get_traced_memory()[1] < 10 * 10**6
    finally:
        tracemalloc.stop()
