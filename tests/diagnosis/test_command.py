"""`tensorkit diagnose`, as a program."""

import json
import linecache
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from explain.libraries import import_pytorch

from tensorkit.commands import main

TRAIN = """import os, sys, torch
print(torch.__name__, sys.argv[1:])
os.chdir("..")
w = torch.zeros(1, requires_grad=True)
for step in range(10**9 if "endless" in sys.argv else 6):
    ((w - 1) ** 2).sum().backward()
    w.data -= 1e-3 * w.grad
    w.grad = None if "sound" in sys.argv else w.grad
    if step == 5:
        print("running", flush=True)
"""
COMMAND = [sys.executable, "-m", "tensorkit.commands", "diagnose"]


@pytest.fixture
def diagnose(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, where PyTorch is loaded already."""
    (tmp_path / "my train.py").write_text(TRAIN, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(*words):
        monkeypatch.chdir(tmp_path)
        linecache.clearcache()
        with pytest.raises(SystemExit) as ending:
            main(["diagnose", *words])
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(returncode=ending.value.code, stdout=stdout, stderr=stderr)

    return run


def kinds(folder):
    return [each["kind"] for each in json.loads((folder / "out.json").read_text(encoding="utf-8"))["findings"]]


def test_the_default_is_pytorch(diagnose, tmp_path):
    import_pytorch()
    done = diagnose("--json", "out.json", "my train.py", "--steps", "--help")
    assert (done.returncode, kinds(tmp_path)) == (1, ["gradients-not-cleared"])
    assert "on PyTorch 2" in done.stderr and done.stdout.startswith("torch ['--steps', '--help']")
    assert "my train.py, line 6: Old gradients are not cleared (gradients-not-cleared)\n       ((w - 1)" in done.stdout


def test_a_sound_program_exits_0(diagnose, tmp_path):
    words = ["--library", "tensorkit", "--json", "out.json", "--steps", "9", "my train.py", "sound", "endless"]
    done = subprocess.run([*COMMAND, *words], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, kinds(tmp_path)) == (0, [])
    assert "No findings in 9 backward passes, on tensorkit" in done.stdout


def test_an_error_is_explained_while_tensorkit_answers_to_torch(tmp_path):
    (tmp_path / "bad.py").write_text("import torch\ntorch.nn.Linear(3, 1)(torch.ones(2, 4))", encoding="utf-8")
    words = ["--library", "tensorkit", "--json", "out.json", "bad.py"]
    done = subprocess.run([*COMMAND, *words], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, kinds(tmp_path)) == (1, ["shape-mismatch"])
    assert "recording" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT for one process")
def test_an_interrupted_run_is_reported(diagnose, tmp_path):
    words = [*COMMAND, "--library", "tensorkit", "--json", "out.json", "my train.py", "endless"]
    restore = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        assert "running" in process.stdout.readline() + process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "ended early" in process.stdout.read()
    assert (process.returncode, kinds(tmp_path)) == (1, ["gradients-not-cleared"])


@pytest.mark.parametrize(
    "source, status, found",
    [
        ("import nothing_of_this_name", 2, ["error"]),
        ("def (", 2, ["error"]),
        ("raise SystemExit(3)", 2, []),
        ("import torch\ntorch.nn.Linear(3, 1)(torch.ones(2, 4))", 1, ["shape-mismatch"]),
    ],
)
def test_a_program_that_fails(source, status, found, diagnose, tmp_path):
    (tmp_path / "bad.py").write_text(source, encoding="utf-8")
    import_pytorch()
    done = diagnose("--json", "out.json", "bad.py")
    assert (done.returncode, kinds(tmp_path)) == (status, found)
    assert "recording" not in done.stderr  # Our own frames stay out of the traceback.


@pytest.mark.parametrize(
    "start, encoding, newline", [("", "utf-8-sig", "\r\n"), ("# coding: latin-1\n", "latin-1", "\n")]
)
def test_a_script_as_editors_save_it(start, encoding, newline, diagnose, tmp_path):
    import_pytorch()
    source = start + TRAIN.replace(".backward()", ".backward()  # café") + "sys.exit(0)\n"
    (tmp_path / "é.py").write_bytes(source.replace("\n", newline).encode(encoding))
    done = diagnose("é.py")
    assert done.returncode == 1 and ".backward()  # café\n" in done.stdout


@pytest.mark.parametrize(
    "words, cause",
    [
        (["absent.py"], "there is no file"),
        (["."], "is a folder"),
        (["renamed.py"], "that is a notebook"),
        (["--json", "lesson.ipynb", "my train.py"], "would overwrite"),
        (["--steps", "0", "my train.py"], "1 or more"),
        (["--json", "absent/out.json", "my train.py"], "folder that exists"),
        (["--json", "my train.py", "other.py"], "would overwrite"),
    ],
)
def test_bad_arguments_exit_2(words, cause, diagnose, tmp_path):
    (tmp_path / "renamed.py").write_text('{"cells": [], "nbformat": 4}', encoding="utf-8")
    done = diagnose(*words)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
