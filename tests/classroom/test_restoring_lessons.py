"""Restored work ends up under the name that the course links to, and the current edition stays at hand."""

import json
from pathlib import Path

import pytest
from classroom.handing_in import LESSON, RIGHT, WRONG, answered, contents, encoded, fresh, write, zipped

from tensorkit.classroom.restoring import Restoration
from tensorkit.commands import main
from tensorkit.course import lesson_files

STEM = LESSON.removesuffix(".ipynb")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "my-lessons", {LESSON: fresh()})


def restore(name, content):
    write(Path("downloads"), {name: content})
    main(["restore", f"downloads/{name}"])


def older(notebook):
    """The same notebook, as it would be if it had been handed out with another first cell."""
    given = fresh()
    for each in (given, notebook):
        each["cells"][0]["source"] = "# An older title"
    notebook["metadata"]["tensorkit"]["edition"] = lesson_files._fingerprint(given)
    return notebook


DUPLICATES = ["{} (1)", "{}(2)", "{} (1) (1)", "{}-1", "{} 2", "{} copy 2", "{} - Copy (2)", "Copy of {}", "Copy_of_{}"]


@pytest.mark.parametrize("form", [*DUPLICATES, "homework", "name_LATE_12_345_{}-1"])
@pytest.mark.parametrize("in_a_zip", [False, True])
def test_a_renamed_lesson_gets_its_name_back(form, in_a_zip, folder, capsys):
    name = f"{form.format(STEM)}.ipynb"
    for _ in range(2):
        restore(*(("work.zip", zipped({name: answered(RIGHT)})) if in_a_zip else (name, answered(RIGHT))))
    assert contents(folder) == {LESSON: encoded(answered(RIGHT))}
    assert capsys.readouterr().out.count(f"{name} is restored as {LESSON}") == 1


def test_a_second_download_displaces_other_work_but_a_name_of_ones_own_does_not(folder):
    write(folder, {LESSON: answered(WRONG)})
    restore("homework.ipynb", answered(RIGHT))
    assert contents(folder) == {LESSON: encoded(answered(WRONG)), "homework.ipynb": encoded(answered(RIGHT))}
    restore(f"{STEM} (1).ipynb", answered(RIGHT))
    assert contents(folder)[LESSON] == encoded(answered(RIGHT))
    assert contents(folder)[f"{STEM}-before-restore.ipynb"] == encoded(answered(WRONG))


@pytest.mark.parametrize("name", [f"{STEM}-before-reset.ipynb", f"{STEM}-new.ipynb", f"{STEM}-unsaved-2.ipynb"])
def test_a_kept_copy_keeps_its_name(name, folder):
    restore(name, answered(RIGHT))
    assert contents(folder) == {LESSON: encoded(fresh()), name: encoded(answered(RIGHT))}


def test_of_several_downloads_in_a_zip_the_newest_takes_a_blank_lessons_name(folder):
    files = {f"{STEM} (10).ipynb": answered(RIGHT), f"{STEM} (9).ipynb": answered(WRONG), LESSON: fresh()}
    restore("work.zip", zipped(files))
    assert contents(folder) == {LESSON: encoded(answered(RIGHT)), f"{STEM} (9).ipynb": encoded(answered(WRONG))}


def test_a_zip_with_work_under_the_lessons_name_is_restored_as_it_is(folder):
    files = {f"{STEM} (1).ipynb": answered(WRONG), LESSON: answered(RIGHT)}
    restore("work.zip", zipped(files))
    assert contents(folder) == {name: encoded(notebook) for name, notebook in files.items()}


def test_work_in_an_older_edition_leaves_the_current_one_beside_it(folder, capsys):
    restore("work.zip", zipped({LESSON: older(answered(RIGHT))}))
    assert {name: json.loads(content) for name, content in contents(folder).items()} == {
        LESSON: older(answered(RIGHT)),
        f"{STEM}-new.ipynb": fresh(),
    }
    assert f"another edition of the course. The current one is {STEM}-new.ipynb." in capsys.readouterr().out


def test_an_older_new_edition_does_not_leave_the_folder_without_the_current_one(folder, capsys):
    write(folder, {LESSON: older(answered(WRONG)), f"{STEM}-new.ipynb": fresh()})
    restore("work.zip", zipped({f"{STEM}-new.ipynb": older(answered(RIGHT))}))
    assert {name: json.loads(content) for name, content in contents(folder).items()} == {
        LESSON: older(answered(WRONG)),
        f"{STEM}-new.ipynb": older(answered(RIGHT)),
        f"{STEM}-new-2.ipynb": fresh(),
    }
    assert f"The current one is {STEM}-new-2.ipynb." in capsys.readouterr().out


def test_brief_notes_name_one_file_and_count_several():
    outcome = Restoration(kept_as={"a.py": "a-before-restore.py"}, current_editions={"b": "b-new", "c": "c-new"})
    assert outcome.notes(briefly=True) == [
        "The a.py that was here is kept as a-before-restore.py.",
        "2 lessons are from another edition. The current ones have -new in their names.",
    ]
    assert len(outcome.notes()) == 3


def test_an_older_edition_that_was_only_run_displaces_nothing(folder):
    was_run = older(fresh())
    was_run["cells"][1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "ran"}]
    restore("work.zip", zipped({LESSON: was_run}))
    assert contents(folder) == {LESSON: encoded(fresh())}
