"""`tensorkit report` on the downloads of Canvas, Moodle and Blackboard."""

import unicodedata
from pathlib import Path

import pytest
from classroom.downloading import blackboard, canvas, moodle
from classroom.handing_in import LESSON, RIGHT, WRONG, answered, encoded, fresh, write, zipped
from nbformat.v4 import new_code_cell, new_output

from tensorkit.classroom.exporting import export
from tensorkit.classroom.reports.progress import progress
from tensorkit.classroom.saved_results import Task
from tensorkit.commands import main

INSIDE = Task("05-views-and-copies", "inside")
GOOD, BAD, UNBEGUN = encoded(answered(RIGHT)), encoded(answered(WRONG)), encoded(fresh())
PDF = b"%PDF"
VERDICT = new_output("execute_result", {"text/plain": "✓ Right"})
OTHER_LESSON = {"cells": [new_code_cell("exercises.row_shares.check(f)", outputs=[VERDICT])]}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(notebook):
    """A zip from the save button."""
    return export(write(Path("my-lessons"), {LESSON: notebook, "00-tour.ipynb": fresh("tour")})).content


def learners(files):
    return {learner.name: learner for learner in progress([write(Path("in"), files)]).learners}


def states(found):
    return {name: learner.state(INSIDE).name.lower() for name, learner in found.items()}


def from_canvas():
    files = {
        **canvas("o'neil-roémary", 1001, {LESSON: BAD}, {LESSON: BAD}, {LESSON: GOOD}),
        **canvas("leesam_LATE", 1002, {"work.zip": saved(GOOD), "work.pdf": PDF}, {"work.zip": saved(BAD)}),
        **canvas("leesam", 1003, {"05_2026_views (1).ipynb": GOOD, "00-tour.ipynb": OTHER_LESSON}),
        **canvas("test_22", 1004, {"1005_views.ipynb": BAD}),
        **canvas("photo", 1005, {"screen.png": b"?"}),
        "typist_LATE_1006_text.html": b"<p>Sorry</p>",
        "linker_1007_link.html": b"<a>",
    }
    expected = {"o'neil-roémary": "right", "leesam (1002)": "wrong", "leesam (1003)": "right", "test_22": "wrong"}
    return files, expected | dict.fromkeys(["photo", "typist", "linker"], "missing")


def from_moodle(between):
    saves = {"tensorkit-work-2026-01-05-090000.zip": saved(GOOD), "tensorkit-work-2026-01-06-080000.zip": saved(BAD)}
    files = {
        **moodle(unicodedata.normalize("NFD", "Mary O'Neil-Roé"), 11, {LESSON: GOOD, "a_100_200_b.pdf": PDF}, between),
        **moodle("Sam Lee", 12, saves, between),
        **moodle("Sam Lee", 13, {"a.ipynb": BAD, "a (1).ipynb": GOOD, "b.ipynb": BAD}, between),
        f"Sam Lee_13_assignsubmission_onlinetext{between}onlinetext.html": b"<p>Attached</p>",
        **moodle("Test_2 3", 14, {"views.ipynb": BAD}, between),
        **moodle("Photo", 15, {"screen.png": b"?"}, between),
        f"Typist_16_assignsubmission_onlinetext{between}onlinetext.html": b"<p>Sorry</p>",
    }
    expected = {"Mary O'Neil-Roé": "right", "Sam Lee (12)": "wrong", "Sam Lee (13)": "right", "Test_2 3": "wrong"}
    return files, expected | dict.fromkeys(["Photo", "Typist"], "missing")


def from_blackboard():
    files = {
        **blackboard("Mary (Mo) O'Neil-Roé", "m.oneil", {LESSON: BAD}, {"final.ipynb": GOOD, "notes.txt": b"Name: X"}),
        **blackboard("Sam Lee", "s_lee", {"work.zip": saved(GOOD)}, {"work.zip": saved(BAD)}),
        **blackboard("Sam Lee", "sam_s_lee", {LESSON: GOOD}),
        **blackboard(None, "no_receipt_1", {LESSON: BAD}),
        **blackboard("Photo", "100_200", {"screen.png": b"?"}),
        **blackboard("Typist", "t", {}),
    }
    expected = {"Mary (Mo) O'Neil-Roé": "right", "Sam Lee (s_lee)": "wrong", "Sam Lee (sam_s_lee)": "right"}
    return files, expected | {"no_receipt_1": "wrong", "Photo": "missing", "Typist": "missing"}


SITES = {
    "Canvas": from_canvas,
    "Moodle": lambda: from_moodle("_/"),
    "Moodle 4": lambda: from_moodle("/"),
    "Moodle, flat": lambda: from_moodle("_"),
    "Blackboard": from_blackboard,
}
PACKINGS = {
    "unzipped": lambda files: files,
    "zipped": lambda files: {"download.zip": zipped(files)},
    "zipped again on a Mac": lambda files: {
        "all.zip": zipped({f"all/{n}": file for n, file in files.items()} | {f"__MACOSX/all/._{n}": b"" for n in files})
    },
    "both": lambda files: {"download.zip": zipped(files)} | {f"download/{name}": file for name, file in files.items()},
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("site", SITES)
def test_each_learner_has_one_row_under_their_name(site, packing, capsys):
    files, expected = SITES[site]()
    found = learners(PACKINGS[packing](files))
    assert states(found) == expected
    main(["report", "in"])
    unreadable = [line.split()[0] for line in capsys.readouterr().out.splitlines() if "nothing readable" in line]
    assert sorted(unreadable) == sorted(name for name, state in expected.items() if state == "missing")
    assert all(found[name].notes for name in unreadable)


@pytest.mark.parametrize("site", SITES)
def test_the_files_may_be_named_one_by_one_and_an_emailed_one_added(site):
    files, expected = SITES[site]()
    paths = list(write(Path("in"), files | {"by-mail.ipynb": GOOD, "roster.csv": b"a,b"}).iterdir())
    assert states({learner.name: learner for learner in progress(paths).learners}) == expected | {"by-mail": "right"}


@pytest.mark.parametrize("site", [canvas, blackboard])
@pytest.mark.parametrize(
    ("newest", "state", "words"),
    [
        ({LESSON: BAD}, "wrong", "had 1 right answer, and the one that counts has 0"),
        ({"renamed-2.ipynb": BAD}, "wrong", "more than once; the newest count"),
        ({LESSON: GOOD[:99]}, "right", "was not read: it is not a notebook, or only part"),
        ({LESSON: GOOD[:99]}, "right", "an earlier hand-in counts"),
        ({LESSON: UNBEGUN}, "right", "an earlier hand-in counts"),
        ({"00-tour.ipynb": OTHER_LESSON}, "right", ""),
        ({"views.pdf": PDF}, "right", ""),
    ],
)
def test_the_newest_attempt_with_answers_counts(site, newest, state, words):
    found = learners(site("a", "1001", {LESSON: GOOD}, newest))
    assert states(found) == {"a": state}
    assert words in " ".join(found["a"].notes)


def test_lessons_handed_in_together_all_count_without_remark():
    files = {"week-1.ipynb": GOOD, "week-2.ipynb": OTHER_LESSON, "week-1-before-reset.ipynb": BAD, "week.pdf": PDF}
    [learner] = learners(canvas("a", 1001, files)).values()
    assert (sum(result.state.name == "RIGHT" for result in learner.results.values()), learner.notes) == (2, [])


def test_late_and_anonymous_on_canvas():
    found = learners({"LATE_anon_aB3xZ_5001_a.ipynb": GOOD, "anon_k9Qrs_5002_a.ipynb": BAD})
    assert states(found) == {"anon_aB3xZ": "right", "anon_k9Qrs": "wrong"}
    assert [learner.notes for learner in found.values()] == [["The site marks this hand-in as late."], []]


def test_blackboard_with_no_receipts():
    files = blackboard(None, "a_lee", {LESSON: GOOD}) | blackboard(None, "b_lee", {LESSON: BAD})
    assert states(learners(files)) == {"a_lee": "right", "b_lee": "wrong"}


def test_a_download_with_nothing_readable_still_lists_its_learners():
    files = {"A_1_assignsubmission_onlinetext_/onlinetext.html": b"", "B_2_assignsubmission_file_/": b""}
    assert {name: learner.notes for name, learner in learners({"all.zip": zipped(files)}).items()} == {
        "A": ["The online text was not read: only notebooks and zip files can be read."],
        "B": ["Handed in no file."],
    }


@pytest.mark.parametrize(
    "names",
    [("week_1_2_a", "week_1_2_b"), ("a_2026_10_12", "b_2026_10_12"), ("hw_2026_1012_a", "hw_2026_1012_b")],
)
def test_names_that_only_look_like_canvas_stay_whole(names):
    assert list(learners({f"{name}.ipynb": GOOD for name in names})) == list(names)


def test_a_learners_own_files_are_not_taken_for_a_download():
    pictures = {f"a/plots/loss_{n}_{n}_best.png": b"?" for n in (100, 200)}
    files = {f"a/{LESSON}": GOOD, f"b/{LESSON}": BAD, "b/00-tour.ipynb": fresh("tour"), "b/fig_100_200_x.pdf": PDF}
    assert states(learners(files | pictures)) == {"a": "right", "b": "wrong"}
