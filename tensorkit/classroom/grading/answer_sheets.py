"""A learner's notebook in the form that nbgrader needs, with each of the assignment's checks below its answer.

nbgrader finds its cells by their metadata. Without this, a deleted or duplicated cell stops it, and the right answers
in a notebook that has lost its metadata, or in the lesson that the assignment was made from, score 0.
"""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import nbformat

from ..archives import text_of
from ..saved_results import grade_id
from .source import CHECKED_NAME

_HALF_A_CHARACTER = re.compile(r"[\ud800-\udfff]")  # JSON can hold one, and a UTF-8 file cannot.


class Cell(NamedTuple):
    kind: str
    text: str
    grade_id: str
    attachments: dict[str, dict[str, str]]  # Pictures in Markdown. Without them, nbgrader could write no feedback.

    @property
    def code(self) -> str:
        """What it does, without comments or layout."""
        return " ".join(re.sub(r"#.*", "", self.text).split()) if self.kind == "code" else ""

    def defines(self, name: str) -> bool:
        return self.kind == "code" and bool(re.search(rf"^(?:(?:def|class) +{name}\b|{name} *=)", self.text, re.M))


def cells_of(notebook: dict[str, Any]) -> list[Cell]:
    """All that grading needs. nbgrader runs the notebook afresh, so the outputs can go."""
    return [
        Cell(str(cell.get("cell_type")), _text(cell.get("source")), grade_id(cell), _attachments(cell))
        for cell in notebook["cells"]
    ]


def _text(value: object) -> str:
    return _HALF_A_CHARACTER.sub("\ufffd", text_of(value))


def _attachments(cell: dict[str, Any]) -> dict[str, dict[str, str]]:
    attached = cell.get("attachments")
    return {
        _text(name): {_text(kind): _text(data) for kind, data in forms.items()}
        for name, forms in (attached.items() if isinstance(attached, dict) else ())
        if isinstance(forms, dict)
    }


@dataclass
class _Question:
    """One cell of the release for answers, and the checks that follow it."""

    answer: Any
    checks: list[Any]
    names: list[str]  # What the learner defines there.

    def is_answered_in(self, cell: Cell) -> bool:
        return cell.grade_id == grade_id(self.answer) if cell.grade_id else any(map(cell.defines, self.names))


class Release:
    def __init__(self, notebook: Any) -> None:
        self._metadata = notebook.metadata
        self._given = {cell.code for cell in cells_of(notebook)}
        self._questions: list[_Question] = []
        for cell in notebook.cells:
            if grade_id(cell).startswith("answer-"):
                self._questions.append(_Question(cell, [], []))
            elif grade_id(cell).startswith("check-") and self._questions:
                self._questions[-1].checks.append(cell)
                self._questions[-1].names += CHECKED_NAME.findall(cell.source)
        self._others = {grade_id(cell): cell for cell in notebook.cells if grade_id(cell)}
        for cell in (cell for question in self._questions for cell in (question.answer, *question.checks)):
            del self._others[grade_id(cell)]

    @property
    def names(self) -> list[str]:
        return [name for question in self._questions for name in question.names]

    def is_recognized_in(self, cells: Sequence[Cell]) -> bool:
        """Whether a check is there, by its metadata or else by its words."""
        checks = [check for question in self._questions for check in question.checks]
        return any(grade_id(check) == cell.grade_id or check.source == cell.text for check in checks for cell in cells)

    def answered(self, cells: Sequence[Cell]) -> int:
        """How many of the questions have code that is the learner's own."""
        own = [cell for cell in cells if cell.code not in self._given]
        return sum(any(map(question.is_answered_in, own)) for question in self._questions)

    def missing(self, cells: Sequence[Cell]) -> list[str]:
        return [name for q in self._questions if self._place_of(q, cells) is None for name in q.names]

    def answer_sheet(self, cells: Sequence[Cell]) -> Any:
        checks = {check.source for question in self._questions for check in question.checks}
        # Each of the learner's cells, with those that are to follow it. Their copies of the checks are left out.
        runs = [[] if cell.text in checks else [self._plain(cell)] for cell in cells]
        for question in self._questions:
            place = self._place_of(question, cells)
            if place is None:
                runs.append([question.answer, *question.checks])
                continue
            own, *rest = runs[place] or [question.answer]
            if grade_id(own):  # The learner has merged two questions' cells, and each needs one.
                runs[place] = [own, *rest, _with_text(question.answer, "")]
            else:
                runs[place] = [_with_text(question.answer, own.source), *rest]
            # A learner may have put more cells between an answer and its check.
            ids = set(map(grade_id, question.checks))
            runs[max([place, *(n for n, cell in enumerate(cells) if cell.grade_id in ids)])] += question.checks
        sheet = [copy.deepcopy(cell) for run in runs for cell in run]
        for number, cell in enumerate(sheet):
            cell["id"] = f"cell-{number}"  # So that the same work always gives the same file.
        return nbformat.v4.new_notebook(cells=sheet, metadata=self._metadata)

    def _place_of(self, question: _Question, cells: Sequence[Cell]) -> int | None:
        """The cell that was marked for the answer, or else the one that checks it, or else one that defines it."""
        if marked := [n for n, cell in enumerate(cells) if cell.grade_id == grade_id(question.answer)]:
            return marked[-1]
        namesakes = [other for other in self._questions if other.names == question.names]
        defining = [n for n, cell in enumerate(cells) if any(map(cell.defines, question.names))]
        if len(namesakes) > 1:
            is_clear = len(defining) == len(namesakes)
            return defining[[other is question for other in namesakes].index(True)] if is_clear else None
        checking = [n for n in defining if any(f".check({name})" in cells[n].code for name in question.names)]
        return max(checking or defining, default=None)

    def _plain(self, cell: Cell) -> Any:
        if cell.grade_id in self._others:  # The instructor has added it with nbgrader's own tools.
            return _with_text(self._others[cell.grade_id], cell.text)
        if cell.kind == "markdown":
            return nbformat.v4.new_markdown_cell(cell.text, attachments=cell.attachments)
        return nbformat.v4.new_code_cell(cell.text) if cell.kind == "code" else nbformat.v4.new_raw_cell(cell.text)


def _with_text(cell: Any, text: str) -> Any:
    return nbformat.from_dict({**cell, "source": text})
