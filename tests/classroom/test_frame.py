"""What the `tensorkit` command does around its subcommands' own work."""

import shutil
from unittest import mock

import pytest

import tensorkit
from tensorkit.commands import main
from tensorkit.commands.frame import SUMMARIES


def test_the_name_alone_lists_the_commands(capsys):
    with pytest.raises(SystemExit, match="2"):
        main([])
    assert set(SUMMARIES) <= set(capsys.readouterr().err.split())


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"tensorkit {tensorkit.__version__}\n"


def test_a_file_that_cannot_be_written_is_named_in_plain_words(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    target = tmp_path / "absent" / "work.zip"
    with pytest.raises(SystemExit) as refusal:
        main(["export", str(tmp_path), "-o", str(target)])
    assert str(refusal.value) == f"tensorkit: {target}: No such file or directory."


def test_cells_find_the_command_though_the_environment_was_not_activated(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    found = []
    with mock.patch("jupyterlab.labapp.LabApp.launch_instance", lambda _: found.append(shutil.which("tensorkit"))):
        main(["lab", str(tmp_path)])
    assert found[0] is not None
