import errno
from pathlib import Path
from unittest import mock

import nbformat
import pytest

from tensorkit.classroom import lab_extension
from tensorkit.commands import main
from tensorkit.course.lesson_files import lesson_paths
from tensorkit.course.save_hook import WIDGET_REFERENCE, drop_widget_references

FIRST = lesson_paths()[0]


@pytest.fixture
def jupyter_arguments(monkeypatch, tmp_path):
    """Runs the command in an empty folder, and returns what it would start JupyterLab with."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with mock.patch("jupyterlab.labapp.LabApp.launch_instance") as launch:
            main(arguments)
        return launch.call_args.args[0]

    return run


def test_copies_have_every_cell_and_no_output(tmp_path, capsys):
    folder = tmp_path / "my course" / "Übungen"
    main(["copy", str(folder)])
    assert f"Copied {folder / FIRST.name}" in capsys.readouterr().out
    for lesson in lesson_paths():
        original, copy = (nbformat.read(path, as_version=4) for path in (lesson, folder / lesson.name))
        nbformat.validate(copy)
        assert [cell.source for cell in copy.cells] == [cell.source for cell in original.cells]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copy.cells)


def test_a_learners_file_is_never_overwritten(tmp_path, capsys):
    (tmp_path / FIRST.name).write_bytes(b"my work")
    main(["copy", str(tmp_path)])
    assert (tmp_path / FIRST.name).read_bytes() == b"my work"
    assert f"Kept your {tmp_path / FIRST.name}" in capsys.readouterr().out


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "notes").write_bytes(b"mine")
    with pytest.raises(SystemExit, match="notes: it is a file, not a folder"):
        main(["copy", str(tmp_path / "notes")])


def test_a_full_disk_leaves_no_half_lesson(tmp_path, monkeypatch):
    real_open = Path.open

    def open_on_a_full_disk(path, mode="r", **options):
        file = real_open(path, mode, **options)
        if mode == "x":
            file.write = mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
        return file

    monkeypatch.setattr(Path, "open", open_on_a_full_disk)
    with pytest.raises(SystemExit, match="No space left on device"):
        main(["copy", str(tmp_path)])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required: COMMAND"),
        (["copy"], "required: FOLDER"),
        (["lab", "--port=9000"], "Arguments for JupyterLab go after --"),
        (["copy", "here", "--", "--port=9000"], "unrecognized arguments: --port=9000"),
    ],
)
def test_wrong_arguments_are_refused_before_anything_is_copied(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_lab_opens_the_start_page_and_leaves_token_and_address_alone(jupyter_arguments, monkeypatch, tmp_path):
    monkeypatch.setattr("os.geteuid", lambda: 1000, raising=False)
    assert jupyter_arguments("lab", "--", "--port", "9000") == [
        f"--ServerApp.root_dir={tmp_path.resolve() / 'my-lessons'}",
        "--LabApp.default_url=/lab/tree/00-start-here.ipynb",
        f"--LabApp.extra_labextensions_path={lab_extension.FOLDER}",
        "--port",
        "9000",
    ]


def test_lab_starts_as_root(jupyter_arguments, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0, raising=False)
    assert "--ServerApp.allow_root=True" in jupyter_arguments("lab")


def test_an_argument_for_jupyter_replaces_our_own(jupyter_arguments):
    passed = jupyter_arguments("lab", "--", "--LabApp.default_url=/lab")
    assert [word for word in passed if "default_url" in word] == ["--LabApp.default_url=/lab"]


def test_saving_drops_only_our_own_widget_references():
    ours = {WIDGET_REFERENCE: {}, "text/html": ['<img class="tensorkit-picture" ', 'src="">']}
    theirs = {WIDGET_REFERENCE: {}, "text/html": "<table></table>"}
    outputs = [{"data": ours}, {"data": theirs}, {"text": "printed"}]
    drop_widget_references({"cells": [{"cell_type": "markdown"}, {"outputs": outputs}]})
    assert list(ours) == ["text/html"]
    assert WIDGET_REFERENCE in theirs
