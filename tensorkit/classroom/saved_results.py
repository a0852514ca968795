"""What one notebook says about its exercises, read from its text and saved outputs. Nothing is run.

A notebook is known by its code, so its name, the order of its cells and any added cells make no difference.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from ..course.checking.verdicts import MARKS
from ..course.lesson_files import lesson_paths
from .archives import parse_notebook, printable, text_of

LONGEST_MESSAGE = 300
LESSONS_PACKAGE = "tensorkit.course.lessons"
_CALL = re.compile(r"(?<![\w.])([\w.]++)[ \t]*+\(")
_COMMENT = re.compile(r"#.*")
_BLANK = re.compile(r"(?:^[ \t]*+|return |= ?)\.\.\.[ \t]*+$", re.MULTILINE)
_IMPORT = re.compile(r"^(?:from ([\w.]++) )?import ([\w.]++) as (\w++)", re.MULTILINE)
# A prediction has the same marks as a check, and a learner may print a tick of their own.
_VERDICT = re.compile(
    rf"(?:{MARKS['right']}\sRight\b|{MARKS['wrong']}\s(?!A surprise)|{MARKS['blank']}\sNot answered).*"
)
_STATUS_OF_MARK = {mark: status for status, mark in MARKS.items()}


class State(IntEnum):
    """How far a learner has got with an exercise. Of several copies, the furthest counts."""

    MISSING = 0
    BLANK = 1
    UNCHECKED = 2  # Answered, but no verdict was saved.
    READ_SOLUTION = 3
    WRONG = 4
    RIGHT = 5


class Task(NamedTuple):
    """An exercise, as a report names it."""

    lesson: str
    name: str


class Result(NamedTuple):
    state: State
    message: str = ""
    has_verdict: bool = False  # Outside the course, only a verdict tells an exercise from some other `check`.


@dataclass(frozen=True)
class Course:
    lesson_of_module: dict[str, str]
    unanswered: dict[Task, str]  # Each exercise in order, with its cell's code as the learner was given it.


@cache
def course() -> Course:
    lesson_of_module, unanswered = {}, {}
    for path in lesson_paths():
        for code, _ in _code_cells(parse_notebook(path.read_bytes())):
            for package, module, _alias in _IMPORT.findall(code):
                if package == LESSONS_PACKAGE:
                    lesson_of_module[module] = path.stem
            for call in _calls(code):
                if call.method == "check" and call.owner == "exercises":
                    unanswered[Task(path.stem, call.name)] = code
    return Course(lesson_of_module, unanswered)


def saved_results(notebook: dict[str, Any]) -> dict[Task, Result]:
    cells = list(_code_cells(notebook))
    checks = [(code, outputs, _calls(code)) for code, outputs in cells]
    # Someone who tidies up may move the imports down, or delete them.
    lessons = {"exercises": _likeliest_lesson({call.name for *_, calls in checks for call in calls})}
    for code, _ in reversed(cells):
        lessons.update(_imported_lessons(code))
    title, results = _title(notebook), dict[Task, Result]()
    for code, outputs, calls in checks:
        lessons.update(_imported_lessons(code))
        verdicts, error = _verdicts(calls, outputs), _error(outputs)
        for position, call in enumerate(calls):
            task = Task(lessons.get(call.owner) or title, call.name)
            result = _result(call, code, course().unanswered.get(task), verdicts.get(position), error)
            results[task] = max(result, results.get(task, result))
    return results


def assignment_of(notebook: dict[str, Any]) -> str:
    """The name that `tensorkit assign` gave the notebook, or "?" for any other assignment, or else ""."""
    match notebook:
        case {"metadata": {"tensorkit": {"assignment": str(name)}}}:
            return name
    return "?" if any(map(grade_id, notebook["cells"])) else ""


def grade_id(cell: dict[str, Any]) -> str:
    """nbgrader's name for the cell, if it has one."""
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}}:
            return name
    return ""


class _Call(NamedTuple):
    """`owner.name.method(...)`."""

    owner: str
    name: str
    method: str
    is_printed: bool


def _code_cells(notebook: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for cell in notebook["cells"]:
        if cell.get("cell_type") == "code":
            yield _COMMENT.sub("", text_of(cell.get("source"))), cell.get("outputs", [])


def _calls(code: str) -> list[_Call]:
    """A pattern finds them, and not the parser, because a cell with a syntax error is still an attempt."""
    calls, end_of_print = [], None
    for match in _CALL.finditer(code) if ".check" in code or ".solution" in code else ():
        owner, name, method = f"..{match[1]}".split(".")[-3:]
        between = code[end_of_print : match.start()] if end_of_print else ")"
        is_printed = between.count("(") >= between.count(")")
        if method in ("check", "solution") and name:
            calls.append(_Call(owner, name[:LONGEST_MESSAGE], method, is_printed))
        end_of_print = match.end() if method == "print" else None
    return calls


def _imported_lessons(code: str) -> dict[str, str]:
    """The lesson that each imported name stands for, which is "" for a module from outside the course."""
    known = course().lesson_of_module
    return {
        alias: known.get(f"{package}.{module}".lstrip(".").removeprefix(f"{LESSONS_PACKAGE}."), "")
        for package, module, alias in _IMPORT.findall(code)
    }


def _likeliest_lesson(names: set[str]) -> str:
    lessons = [task.lesson for task in course().unanswered if task.name in names]
    return max(lessons, key=lessons.count, default="")


def _title(notebook: dict[str, Any]) -> str:
    """What to call a notebook that is not one of the course's."""
    for cell in notebook["cells"]:
        text = text_of(cell.get("source")) if cell.get("cell_type") == "markdown" else ""
        if heading := re.search(r"^# +(\S.{0,59})", text, re.MULTILINE):
            return printable(heading[1]).strip()
    return "untitled"


def _verdicts(calls: list[_Call], outputs: list[dict[str, Any]]) -> dict[int, str]:
    """The text of each check's verdict, by the call's position. It may be printed, displayed or the cell's value."""
    shown: dict[str, list[str]] = {"stream": [], "display_data": [], "execute_result": []}
    for output in outputs:
        kind = str(output.get("output_type"))
        if kind == "stream":
            shown[kind] += _VERDICT.findall(text_of(output.get("text")))
        elif kind in shown and _VERDICT.match(text := text_of(output.get("data", {}).get("text/plain"))):
            shown[kind].append(text)
    printed, displayed, values = shown.values()
    checks = [position for position, call in enumerate(calls) if call.method == "check"]
    if len(checks) == 1:  # A verdict that is not printed text cannot be the learner's own words.
        return dict(zip(checks, reversed([*printed, *displayed, *values]), strict=False))
    verdicts = dict(zip((position for position in checks if calls[position].is_printed), printed, strict=False))
    rest = [*displayed, *printed[len(verdicts) :]]
    others = [position for position in checks if not calls[position].is_printed]
    if others and values:
        verdicts[others.pop()] = values[-1]
    if len(rest) == len(others):  # Otherwise there is no telling whose they are.
        verdicts.update(zip(others, rest, strict=True))
    return verdicts


def _error(outputs: list[dict[str, Any]]) -> str:
    errors = [output for output in outputs if output.get("output_type") == "error"]
    return f"{text_of(errors[0].get('ename'))}: {text_of(errors[0].get('evalue'))}" if errors else ""


def _result(call: _Call, code: str, as_given: str | None, verdict: str | None, error: str) -> Result:
    status = _STATUS_OF_MARK[verdict[0]] if verdict else None
    if status == "right":
        return Result(State.RIGHT, has_verdict=True)
    if call.method == "solution":
        return Result(State.READ_SOLUTION)
    # A bug hunt is wrong as it is given, and running it is not an attempt.
    is_as_given = as_given is not None and code.split() == as_given.split()
    is_unanswered = is_as_given and bool(re.search(r"^(?:def|class) ", code, re.MULTILINE))
    if verdict and status == "wrong" and not is_unanswered:
        return Result(State.WRONG, _in_brief(verdict[1:].strip()), has_verdict=True)
    if is_as_given or _BLANK.search(code):
        return Result(State.BLANK, has_verdict=bool(verdict))
    if error:
        return Result(State.WRONG, _in_brief(error))
    is_separate_check = status == "blank" and "def " not in code
    return Result(State.BLANK if is_separate_check else State.UNCHECKED, has_verdict=bool(verdict))


def _in_brief(message: str) -> str:
    """The message without the values that are listed under it."""
    words = " ".join(line for line in message.splitlines() if not line.startswith("  "))
    return printable(words if len(words) <= LONGEST_MESSAGE else words[: LONGEST_MESSAGE - 1] + "…")
