"""Tests the lessons in a new environment, which is then removed: `make floors` and `make conda` run this.

A lesson passes if nbval finds every output as committed, and if its exercises accept their solutions.
PyTorch is not installed there, so the runs on it are skipped.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OLD_KERNEL = "ipykernel==6.17.1"  # It comes with JupyterLab, so it has no floor of ours, but it runs every cell.
TEST_TOOLS = ["hypothesis", "nbval", "pytest"]
TESTS = ["tests/notebooks/test_lessons.py::test_nbval_finds_every_output_as_committed"]
TESTS += ["tests/course/test_lesson_exercises.py"]


def floors():
    return [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]


def copy_project(copy):
    """What a build needs. Building here leaves nothing in the checkout."""
    for folder in ("tensorkit", "widgets", "notebooks"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in ("pyproject.toml", "README.md", "LICENSE", "environment.yml"):
        shutil.copy(ROOT / file, copy)
    return copy


def make_floors(home, source):
    if sys.version_info >= (3, 13):
        sys.exit("The oldest versions have no wheels for this Python. Use Python 3.11 or 3.12.")
    venv.create(home, with_pip=True)
    python = home / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "pip", "install", "--quiet", source, *floors(), OLD_KERNEL, *TEST_TOOLS)
    return [python]


def make_conda(home, source):
    if not shutil.which("micromamba"):
        sys.exit("micromamba is not on the PATH.")
    run("micromamba", "create", "--quiet", "--yes", "--prefix", home, "--file", "environment.yml", cwd=source)
    python = ["micromamba", "run", "--prefix", home, "python"]
    run(*python, "-m", "tensorkit.commands", "doctor", cwd=home)
    run(*python, "-m", "pip", "install", "--quiet", *TEST_TOOLS)
    return python


def run(*command, cwd=None):
    if status := subprocess.run(command, cwd=cwd).returncode:
        sys.exit(status)


def main():
    makers = {"floors": make_floors, "conda": make_conda}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", choices=makers)
    make = makers[parser.parse_args().environment]
    with tempfile.TemporaryDirectory() as scratch:
        source = copy_project(Path(scratch, "source"))
        python = make(Path(scratch, "environment"), source)
        # The tests run beside no source, so that they import what was installed.
        shutil.copytree(ROOT / "tests", Path(scratch, "tests"))
        shutil.copytree(source / "notebooks", Path(scratch, "notebooks"))
        shutil.copy(source / "pyproject.toml", scratch)
        names = [requirement.partition("==")[0] for requirement in [*floors(), OLD_KERNEL]]
        run(*python, "-c", f"from importlib.metadata import version; print({{n: version(n) for n in {names}}})")
        os.environ["PYTEST_ADDOPTS"] = "--nbval-cell-timeout=120"  # Or nbval waits half an hour for a dead kernel.
        run(*python, "-m", "pytest", "--quiet", *TESTS, cwd=scratch)


if __name__ == "__main__":
    main()
