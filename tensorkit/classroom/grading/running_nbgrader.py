"""Running one of nbgrader's own commands in a course."""

import importlib.util
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from ..errors import UserError


def has_nbgrader() -> bool:
    return importlib.util.find_spec("nbgrader") is not None


def require_nbgrader(command: str) -> None:
    if not has_nbgrader():
        advice = "In a clone, run `make grading` and use .venv-extras/bin/tensorkit. See docs/teaching.md."
        raise UserError(f"`{command}` needs nbgrader, in an environment that learners do not use. {advice}")


def run_nbgrader(course: Path, about: str, *words: str) -> None:
    command = [
        sys.executable,
        "-m",
        "nbgrader",
        *words,
        "--log-level=ERROR",
        f"--CourseDirectory.root={course.resolve()}",
    ]
    # nbgrader runs `alembic` by name, which would fail in an environment that has not been activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    environment = {**os.environ, "PATH": path, "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        reasons = re.findall(r"^ *[\w.]*(?:Error|Exception): (.*)", done.stderr, re.MULTILINE)
        raise UserError(f"nbgrader refused {about}: " + (reasons[-1] if reasons else done.stderr))
