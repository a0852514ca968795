"""Copying again, after the lessons have changed or with an install cell."""

import re
import shutil
import tomllib
from pathlib import Path

import nbformat
import pytest

from tensorkit.commands import main
from tensorkit.course import lesson_files
from tensorkit.course.install_cell import NEEDED

NAME = "05-views-and-copies"


def change(path, edit):
    notebook = nbformat.read(path, as_version=4)
    edit(notebook)
    nbformat.write(notebook, path)


def add_cell(text):
    return lambda notebook: notebook.cells.append(nbformat.v4.new_markdown_cell(text))


def cells(path):
    return nbformat.read(path, as_version=4).cells


@pytest.fixture
def original(tmp_path, monkeypatch):
    """The only lesson of a course that the test may upgrade."""
    path = Path(shutil.copy(lesson_files.find_lesson(NAME), tmp_path))
    monkeypatch.setattr(lesson_files, "lesson_paths", lambda: [path])
    return path


@pytest.fixture
def mine(original, tmp_path):
    main(["copy", str(tmp_path / "mine")])
    return tmp_path / "mine" / original.name


def copy_again(mine, *options):
    main(["copy", str(mine.parent), *options])
    return sorted(path.stem.removeprefix(NAME) for path in mine.parent.iterdir())


def test_a_copy_that_was_only_opened_and_saved_is_updated(original, mine, capsys):
    change(mine, lambda notebook: notebook.metadata.language_info.update(version="3.12"))
    change(original, add_cell("second edition"))
    assert copy_again(mine) == [""]
    assert cells(mine)[-1].source == "second edition"
    assert f"Updated the untouched {mine}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "work",
    [
        add_cell("my note"),
        lambda notebook: notebook.cells[1].update(source="my answer"),
        lambda notebook: notebook.cells[1].update(execution_count=1),
        lambda notebook: notebook.cells[1].metadata.update(tags=["ask"]),
        lambda notebook: notebook.cells.reverse(),
        lambda notebook: notebook.cells.pop(),
    ],
    ids=["added", "edited", "run", "tagged", "moved", "deleted"],
)
def test_work_stays_and_the_new_edition_goes_beside_it(original, mine, work):
    change(mine, work)
    before = mine.read_bytes()
    assert copy_again(mine) == [""]
    change(original, add_cell("second edition"))
    assert copy_again(mine) == copy_again(mine) == ["", "-new"]
    assert mine.read_bytes() == before
    assert cells(mine.with_stem(f"{NAME}-new"))[-1].source == "second edition"


def test_work_in_two_editions_outlives_a_third(original, mine):
    second = mine.with_stem(f"{NAME}-new")
    for edited in (mine, second):
        change(edited, add_cell(f"work in {edited.name}"))
        change(original, add_cell("another edition"))
        names = copy_again(mine)
    assert names == ["", "-new", "-new-2"]
    assert [cells(path)[-1].source for path in (mine, second)] == [f"work in {path.name}" for path in (mine, second)]


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe", b"[]", b'{"metadata": {"tensorkit": 1}}', b"[" * 100_000], ids=len
)
def test_a_file_that_is_no_copy_of_ours_is_left_alone(original, mine, content):
    mine.write_bytes(content)
    change(original, add_cell("second edition"))
    assert copy_again(mine) == [""]
    assert mine.read_bytes() == content


def test_the_install_cell_comes_first_and_outlives_an_upgrade(original, mine):
    assert copy_again(mine, "--install-from", "owner/name@spring") == [""]
    assert [cell.source for cell in cells(mine)[1:]] == [cell.source for cell in cells(original)]
    change(original, add_cell("second edition"))
    assert copy_again(mine) == [""]
    nbformat.validate(nbformat.read(mine, as_version=4))
    assert cells(mine)[0].source.endswith("_install('git+https://github.com/owner/name@spring')")
    assert cells(mine)[-1].source == "second edition"


@pytest.mark.parametrize(
    "source",
    [
        "git+https://example.org/course.git@v1",
        "https://example.org/tensorkit-0.1.0-py3-none-any.whl",
        "https://example.org/it's{here}$HOME/main.zip?a=1&b=2",
        "git+file:///C:/my%20course",
    ],
)
def test_an_address_reaches_pip_unchanged(mine, source):
    copy_again(mine, "--install-from", source)
    assert eval(cells(mine)[0].source.splitlines()[-1], {"_install": str}) == source


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("tensorkit", "somebody else's"),
        ("", "not a repository's address"),
        ("dist/absent.whl", "neither an address nor a wheel"),
        ("https://token@example.org/course.zip", "every learner would see"),
        ("https://example.org/a\nb", "not a repository's address"),
    ],
)
def test_a_source_that_cannot_work_is_refused_before_copying(source, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["copy", "colab", "--install-from", source])
    assert list(tmp_path.iterdir()) == []


def test_the_install_cell_knows_every_dependency_that_a_kernel_needs():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = {re.split("[>=]", requirement)[0] for requirement in project["dependencies"]}
    assert set(NEEDED) == names - {"ipython", "jupyterlab", "nbclient", "packaging"}
