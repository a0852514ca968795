"""What an assignment's hidden cells call while nbgrader grades it.

nbgrader's feedback shows learners those cells and their tracebacks. So a cell only names its exercise, and the
solution is read from a key, in a folder of the course that nbgrader never hands out.
"""

import contextlib
import io
import logging
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...course.checking.trials import Function
from ...course.exercises import Exercise

KEYS = "keys"
EXERCISE = "EXERCISE"  # What a key calls its exercise.


def require_right(assignment: str, question: str, answer: Function) -> None:
    """Raise unless the answer is right, because nbgrader gives full marks to any cell that does not raise."""
    key = _find_key(assignment, question)
    try:
        with hushed(), importing_from(key.parent):
            verdict = _load(key).check(answer)
        is_right, message = bool(verdict), verdict.message
    except KeyboardInterrupt:  # This is how nbgrader stops a cell.
        is_right, message = False, "The check was stopped, because it took too long."
    except BaseException as error:
        is_right, message = False, f"The check could not finish. {type(error).__name__}: {error}"
    if not is_right:
        raise AssertionError(message)  # Out here, its traceback has no line of the key.
    print(message)


def solution_of(assignment: str, question: str) -> Function:
    """The instructor's answer, which stands in for the learner's in the assignment's source."""
    key = _find_key(assignment, question)
    with hushed(), importing_from(key.parent):
        return _load(key)._solution


def new_scope() -> dict[str, Any]:
    """The instructor's code has names of its own, which no learner's name can replace."""
    return {"__name__": "__main__", "display": print}


@contextlib.contextmanager
def hushed() -> Iterator[None]:
    """Drop warnings, logs and printing. nbgrader gives no marks to a cell that writes to stderr."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            yield
    finally:
        logging.disable(level)


@contextlib.contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Look for modules in `folder` first, and leave no `__pycache__` there."""
    path, unwritten = sys.path[:], sys.dont_write_bytecode
    sys.path[:], sys.dont_write_bytecode = [str(folder), *path], True
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, unwritten


def key_name(question: str) -> str:
    """The hyphen keeps a key from being imported in place of a module with the question's name."""
    return f"check-{question}.py"


def _find_key(assignment: str, question: str) -> Path:
    """A notebook runs in source/ASSIGNMENT or autograded/LEARNER/ASSIGNMENT, so the course is further up."""
    key = Path(KEYS, assignment, key_name(question))
    for folder in Path.cwd().parents[1:3]:
        if (folder / key).is_file():
            return folder / key
    raise FileNotFoundError(f"{key} is missing. Grade in the course folder that `tensorkit assign` wrote to.")


def _load(key: Path) -> Exercise:
    scope = new_scope()
    exec(compile(key.read_text(encoding="utf-8"), key.name, "exec"), scope)
    exercise: Exercise = scope[EXERCISE]
    return exercise
