"""The files that nbgrader works from: a source notebook with its metadata, and a key for each question."""

import copy
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from ...course.lesson_files import lesson_paths
from ..errors import UserError
from . import marking
from .filled_in import empty_guesses, put_back_starters
from .handout import MARKED_SOLUTION, handout, is_private, refuse_giveaways, shared_with_solutions
from .own_modules import OwnModules
from .questions import Question, find_questions
from .statements import Statement, statements_of

CHECKED_NAME = re.compile(r"Hidden checks of `(\w+)`")  # What is left of a check in the release.


@dataclass(frozen=True)
class Source:
    notebook: Any
    questions: dict[str, Question]  # By the names that they have in the gradebook.
    withheld: list[Statement]
    shared: list[Statement]  # Handed out, though a solution uses them.
    emptied: list[str]  # The guesses and answers that the instructor had filled in.
    modules: OwnModules

    def write_keys(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for name, question in self.questions.items():
            parts = [*(statement.code for statement in question.key), f"{marking.EXERCISE} = {question.expression}"]
            (folder / marking.key_name(name)).write_text("\n\n".join(parts) + "\n", encoding="utf-8")
        for place, file in self.modules.layout().items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            (folder / place).write_bytes(file.read_bytes())


def make_source(path: Path, assignment: str, points: float) -> Source:
    notebook = _read(path)
    emptied = [*put_back_starters(notebook), *empty_guesses(notebook)]
    statements = statements_of(notebook)
    found = find_questions(statements, path.resolve().parent)
    if not found.questions:
        raise UserError("it has no exercise. Define one with `@exercise`, or check one with `task.check(answer)`.")
    shown = handout(notebook, statements, found)
    refuse_giveaways(notebook, shown, found)
    questions = _named(found.questions)

    cells = []
    for number, cell in enumerate(notebook.cells):
        here = {name: question for name, question in questions.items() if question.statement.cell == number}
        own = [statement for statement in statements if statement.cell == number]
        if own:
            text = _code([(shown[s], _stand_ins(assignment, s, here)) for s in own if s in shown])
        else:
            text = "" if is_private(cell) else _unlinked(MARKED_SOLUTION.sub(r"\1...", cell.source))
        if text or not cell.source:
            cells.append(_cleared(cell, text, next(iter(here), None)))
        cells += [_hidden_check(assignment, name, question.answer, points) for name, question in here.items()]

    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    stamp = {"assignment": assignment}  # `collect` knows the notebook by this, whatever its file is called.
    source = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel, "tensorkit": stamp})
    withheld = [statement for statement in statements if statement not in shown]
    return Source(source, questions, withheld, shared_with_solutions(shown, found), emptied, found.modules)


def _read(path: Path) -> Any:
    try:
        notebook = nbformat.reads(path.read_bytes().decode("utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise UserError(f"it is not a valid notebook: {str(error).splitlines()[0]}") from None
    if any("nbgrader" in cell.metadata for cell in notebook.cells):
        raise UserError("it is an nbgrader notebook already. Give the notebook that it was made from.")
    return notebook


def _named(questions: list[Question]) -> dict[str, Question]:
    """nbgrader wants names that are unique, and in ASCII."""
    named, seen = {}, Counter[str]()
    for question in questions:
        name = question.answer[:40] if question.answer.isascii() else "question"
        seen[name.lower()] += 1
        named[name if seen[name.lower()] == 1 else f"{name}-{seen[name.lower()]}"] = question
    return named


def _code(parts: list[tuple[Statement, str]]) -> str:
    return re.sub(r"\A\s*\n", "", "\n".join(statement.text + after for statement, after in parts)).rstrip()


def _stand_ins(assignment: str, statement: Statement, questions: dict[str, Question]) -> str:
    """Lines that make the source earn full marks. nbgrader takes them out of what it releases."""
    lines = [
        f'{question.answer} = {marking.__name__}.solution_of("{assignment}", "{name}")'
        for name, question in questions.items()
        if question.statement is statement
    ]
    return "\n".join(["\n\n", *_between("SOLUTION", lines)]) if lines else ""


def _hidden_check(assignment: str, name: str, answer: str, points: float) -> Any:
    worth = "1 point" if points == 1 else f"{points:g} points"
    check = f'{marking.__name__}.require_right("{assignment}", "{name}", {answer})'
    lines = [f"# {worth}. Hidden checks of `{answer}` run here when this notebook is graded."]
    cell = nbformat.v4.new_code_cell("\n".join([*lines, *_between("HIDDEN TESTS", [check])]))
    cell.metadata["nbgrader"] = _role(f"check-{name}", grade=True, locked=True, points=points)
    return cell


def _between(marker: str, lines: list[str]) -> list[str]:
    return [f"### BEGIN {marker}", f"import {marking.__name__}", *lines, f"### END {marker}"]


def _cleared(cell: Any, text: str, question: str | None) -> Any:
    """A new cell, so that no output or stray metadata goes with it."""
    cleared = getattr(nbformat.v4, f"new_{cell.cell_type}_cell")(text)
    if "attachments" in cell:
        cleared["attachments"] = copy.deepcopy(cell["attachments"])
    if cell.metadata.get("tags"):
        cleared.metadata["tags"] = list(cell.metadata["tags"])
    if question:
        cleared.metadata["nbgrader"] = _role(f"answer-{question}", solution=True)
    return cleared


def _role(name: str, **settings: object) -> dict[str, object]:
    return {"grade_id": name, "grade": False, "solution": False, "locked": False, "schema_version": 3} | settings


def _unlinked(text: str) -> str:
    """The other lessons are not beside an assignment, so a link to one would be dead."""
    lessons = "|".join(re.escape(lesson.name) for lesson in lesson_paths())
    return re.sub(rf"\[([^\]]*)\]\((?:{lessons})(?:#[^)]*)?\)", r"\1", text)
