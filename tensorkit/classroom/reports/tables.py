"""A class's progress, written for a terminal and for a spreadsheet."""

import csv
import io
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from ...explain.wording import counted
from ..saved_results import State, Task
from .learners import Learner
from .progress import STUCK, Progress, Tally

MOST_EXERCISES = 10
MOST_STUCK_ON = 3
NOTICE = "These are the results saved in the notebooks. Nothing was run, so they show progress and are not grades."
BASIS = "saved results, not re-run"
WORDS = {
    State.RIGHT: "right",
    State.WRONG: "wrong",
    State.READ_SOLUTION: "read solution",
    State.UNCHECKED: "unchecked",
    State.BLANK: "blank",
    State.MISSING: "missing",
}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would take for a formula, an error, a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(rf"[=+\-@#'].*|true|false|(?=.*\d)(?:[\W\de]|[ap]m|{_MONTH})++", re.IGNORECASE)
Row = Sequence[str | int]


def as_text(progress: Progress) -> str:
    heading = f"{counted(len(progress.learners), 'learner')}, {counted(len(progress.tasks), 'exercise')}."
    if not progress.tasks:
        heading += " No notebook that could be read shows an answer to an exercise."
    sections = [f"{heading}\n{NOTICE}", _by_learner(progress), _most_often_wrong(progress.tallies), _notes(progress)]
    return "\n\n".join(filter(None, sections))


def learners_csv(progress: Progress) -> str:
    """A row for each learner, and a column for each exercise."""
    rows: list[Row] = [["learner", *WORDS.values(), *map("/".join, progress.tasks), "notes", "basis"]]
    for learner in progress.learners:
        states = [learner.state(task) for task in progress.tasks]
        rows.append([learner.name, *map(states.count, WORDS), *(WORDS[s] for s in states), " ".join(learner.notes)])
    return _csv([rows[0], *([*row, BASIS] for row in rows[1:])])


def exercises_csv(progress: Progress) -> str:
    """A row for each exercise, those that most got wrong first."""
    rows: list[Row] = [["lesson", "exercise", *WORDS.values(), "commonest message", "learners told it", "basis"]]
    for tally in progress.tallies:
        [commonest] = tally.messages.most_common(1) or [("", 0)]
        rows.append([*tally.task, *(tally.states[state] for state in WORDS), *commonest, BASIS])
    return _csv(rows)


def _by_learner(progress: Progress) -> str:
    sizes = Counter(task.lesson for task in progress.tasks)
    rows: list[Row] = [["Learner", "Right", "Wrong", "Unchecked", *map(_label, sizes), "Stuck on"]]
    for learner in progress.learners:
        states = [learner.state(task) for task in progress.tasks]
        right = Counter(task.lesson for task in progress.tasks if learner.state(task) is State.RIGHT)
        handed_in = {task.lesson for task in learner.results}
        lessons = [f"{right[lesson]}/{size}" if lesson in handed_in else "-" for lesson, size in sizes.items()]
        counts = map(states.count, (State.RIGHT, State.WRONG, State.UNCHECKED))
        rows.append([learner.name, *counts, *lessons, _stuck_on(learner, progress.tasks)])
    key = "Under each lesson: right answers, or - if not handed in. Unchecked: answered, but no result was saved."
    return f"{table(rows)}\n{key}" if sizes else table(rows)


def _stuck_on(learner: Learner, tasks: list[Task]) -> str:
    if not learner.has_a_notebook:
        return "(nothing readable: see the notes)"
    stuck = [
        _name(task) + (" (read solution)" if learner.state(task) is State.READ_SOLUTION else "")
        for task in tasks
        if learner.state(task) in STUCK
    ]
    more = f" and {len(stuck) - MOST_STUCK_ON} more" if len(stuck) > MOST_STUCK_ON else ""
    return ", ".join(stuck[:MOST_STUCK_ON]) + more or ("(see the notes)" if learner.notes else "")


def _most_often_wrong(tallies: list[Tally]) -> str:
    hard = [tally for tally in tallies if any(tally.states[state] for state in STUCK)]
    if not hard:
        return "No saved answer is wrong." if tallies else ""
    shown = hard[:MOST_EXERCISES]
    rows: list[Row] = [[_name(t.task), *(t.states[state] for state in (*STUCK, State.RIGHT)), ""] for t in shown]
    heading, *lines = table([["Most often wrong", "Wrong", "Read solution", "Right", ""], *rows]).split("\n")
    written = [heading]
    for tally, line in zip(shown, lines, strict=True):
        written.append(line)
        for message, count in tally.messages.most_common(1):
            written += textwrap.wrap(f"{count} saw: {message}", 104, initial_indent="    ", subsequent_indent="    ")
    if len(hard) > len(shown):
        written.append(f"And {len(hard) - len(shown)} more, which --exercises-csv lists.")
    return "\n".join(written)


def _notes(progress: Progress) -> str:
    notes = [f"{learner.name}: {note}" for learner in progress.learners for note in learner.notes]
    return "\n".join(["Notes", *notes]) if notes else ""


def _label(lesson: str) -> str:
    """The short name: "05" for 05-views-and-copies, and "tour" for 00-tour."""
    return lesson[:2] if re.match(r"(?!00)\d\d-", lesson) else lesson.removeprefix("00-")


def _name(task: Task) -> str:
    return f"{_label(task.lesson)} {task.name}"


def table(rows: Sequence[Row], left: int = 1) -> str:
    """The first `left` columns and the last are aligned left, and the rest right."""
    widths = [max(_width(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for *padded, last in rows:
        gaps = [" " * (width - _width(str(cell))) for cell, width in zip(padded, widths, strict=False)]
        cells = [f"{cell}{gaps[n]}" if n < left else f"{gaps[n]}{cell}" for n, cell in enumerate(padded)]
        lines.append("  ".join([*cells, str(last)]).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    """The columns that the text fills in a terminal, where an accent takes none and a Chinese character two."""
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)


def _csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([map(_kept_as_text, row) for row in rows])
    return text.getvalue()


def _kept_as_text(cell: str | int) -> str | int:
    if isinstance(cell, str) and _NOT_TEXT.fullmatch(unicodedata.normalize("NFKC", cell).strip()):
        return f"'{cell}"
    return cell
