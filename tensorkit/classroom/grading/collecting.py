"""Putting each learner's answers to an assignment where nbgrader looks for them."""

import csv
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import nbformat

from ...explain.wording import listed
from ..archives import parse_notebook
from ..errors import UserError
from ..saved_results import State, course, saved_results
from ..submissions.attempts import File, Submission
from ..submissions.reading import read_submissions
from .answer_sheets import Release, cells_of
from .assignments import notebook_name, unused_folder
from .running_nbgrader import require_nbgrader, run_nbgrader

LONGEST_NAME = 50  # Even in Chinese, a folder's name then fits in 255 bytes.
# nbgrader takes a student's id for a pattern of file names, and writes it in grades.csv without quotes.
_UNSAFE_IN_AN_ID = re.compile(r"(?:[^\w.@\-\x80-\U0010ffff]|\s)+")


@dataclass
class Collected:
    learner: str
    student_id: str  # In nbgrader.
    taken_from: str = ""  # Nothing, if they handed in nothing to grade.
    notes: list[str] = field(default_factory=list)


class _Copy(NamedTuple):
    """A notebook that could be graded. Of one learner's, that with the greatest `rank` is."""

    file: File
    age: int  # 0 in the newest attempt.
    answered: int
    is_assignment: bool  # Or else it is the lesson that the assignment was made from.

    @property
    def rank(self) -> tuple[int, ...]:
        item = self.file.item
        right = sum(result.state is State.RIGHT for result in item.results.values())
        download = re.search(r"\((\d{1,4})\)", item.name)  # A browser calls the second download `x (1).ipynb`.
        within_an_attempt = (right, self.answered, not item.is_spare_copy, int(download[1]) if download else 0)
        return self.answered > 0, self.is_assignment, -self.age, *within_an_attempt


def assignments_in(folder: Path) -> list[str]:
    releases = (folder / "release").glob("*/*.ipynb")
    return sorted(path.parent.name for path in releases if path.name == notebook_name(path.parent.name))


def choose_assignment(folder: Path, name: str | None) -> str:
    names = assignments_in(folder)
    if not names:
        raise UserError(f"{folder} has no assignment. Make one with `tensorkit assign`, or name the --course.")
    if name is None and len(names) > 1:
        raise UserError(f"{folder} has the assignments {listed(names, most=50)}. Choose one with --name.")
    if name is not None and name not in names:
        raise UserError(f"{folder} has no assignment {name!r}. It has {listed(names, most=50)}.")
    return name or names[0]


def collect(paths: Sequence[Path], folder: Path, name: str) -> list[Collected]:
    """`folder` is the course's. Nothing in it changes unless somebody handed in the assignment."""
    require_nbgrader("collect")
    assignment = _Assignment(folder, name)
    submissions = read_submissions(paths, keep=cells_of)
    copies = [list(assignment.copies_in(submission)) for submission in submissions]
    if not any(copies):
        notes = [f"  {submission.name}: {note}" for submission in submissions for note in submission.notes]
        raise UserError("\n".join([f"found no copy of the assignment {name} in {', '.join(map(str, paths))}.", *notes]))
    students = _student_ids(submissions)
    _enrol(folder, [student for student, theirs in zip(students, copies, strict=True) if not theirs])
    return list(map(assignment.collect, submissions, students, copies))


class _Assignment:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        path = folder / "release" / name / notebook_name(name)
        try:
            notebook = parse_notebook(path.read_bytes())
        except UserError as error:
            raise UserError(f"cannot read {path}: {error}.") from None
        self.release = Release(nbformat.v4.to_notebook(notebook))
        self.exercises = saved_results(notebook).keys() & course().unanswered.keys()
        self.other_names = [Path(notebook_name(other)).stem for other in assignments_in(folder) if other != name]

    def copies_in(self, submission: Submission) -> Iterator[_Copy]:
        for age, attempt in enumerate(submission.attempts):
            for file in attempt.notebooks:
                is_assignment, answered = self._is_assignment(file), self.release.answered(file.item.kept)
                # The save button packs every lesson, so a lesson is a stand-in only if it has answers.
                begun = {task for task, result in file.item.results.items() if result.state > State.BLANK}
                if is_assignment or (answered and begun & self.exercises and not file.item.assignment):
                    yield _Copy(file, age, answered, is_assignment)

    def _is_assignment(self, file: File) -> bool:
        if file.item.assignment not in ("", "?"):
            return file.item.assignment == self.name
        # It does not say which it is, and two assignments may ask for functions of one name.
        is_another = any(
            other in file.item.name and other not in notebook_name(self.name) for other in self.other_names
        )
        return not is_another and self.release.is_recognized_in(file.item.kept)

    def collect(self, submission: Submission, student: str, copies: list[_Copy]) -> Collected:
        outcome = Collected(submission.name, student, notes=submission.notes)
        if not copies:
            if any(attempt.notebooks for attempt in submission.attempts):
                outcome.notes.append(f"No notebook of theirs is the assignment {self.name}.")
            if self._submitted(student).exists():
                outcome.notes.append("What was collected before is still there to be graded.")
            return outcome
        chosen = max(copies, key=lambda copy: copy.rank)
        outcome.taken_from = chosen.file.place
        outcome.notes += self._doubts(chosen, copies)
        if older := self._write(student, nbformat.writes(self.release.answer_sheet(chosen.file.item.kept)) + "\n"):
            outcome.notes.append(f"This differs from what was collected before, which is now in {older}.")
        return outcome

    def _doubts(self, chosen: _Copy, copies: list[_Copy]) -> Iterator[str]:
        cells = chosen.file.item.kept
        if not chosen.is_assignment:
            yield "The answers are taken from the lesson, as no copy of the assignment has any."
        if chosen.age:
            yield "An earlier hand-in counts, as nothing newer that could be read has answers in the assignment."
        if passed_over := [copy.file.place for copy in copies if copy.answered and copy.file.item.kept != cells]:
            yield f"Not graded, though with answers too: {listed(list(dict.fromkeys(passed_over)))}."
        if missing := self.release.missing(cells):
            yield f"Found no cell for {listed([f'`{name}`' for name in missing])}."

    def _submitted(self, student: str) -> Path:
        return self.folder / "submitted" / student / self.name / notebook_name(self.name)

    def _write(self, student: str, text: str) -> Path | None:
        """Return where the older work went, if there was any. nbgrader would skip a learner whom it has graded."""
        path, older = self._submitted(student), None
        if path.is_file() and path.read_bytes() == text.encode("utf-8"):
            return None
        for step in ("submitted", "autograded", "feedback"):
            if (self.folder / step / student / self.name).exists():
                older = older or unused_folder(self.folder, f"{self.name}-{student}")
                older.mkdir(parents=True, exist_ok=True)
                (self.folder / step / student / self.name).rename(older / step)
        path.parent.mkdir(parents=True)
        path.write_bytes(text.encode("utf-8"))
        return older


def _student_ids(submissions: Sequence[Submission]) -> list[str]:
    """Each has the site's id even where no namesake needs it, so that it stays the same when one hands in later."""
    ids: dict[str, str] = {}
    for submission in submissions:
        parts = dict.fromkeys(part[:LONGEST_NAME] for part in submission.sender if part)
        wanted = free = _UNSAFE_IN_AN_ID.sub("_", "_".join(parts)).strip("._-@") or "learner"
        number = 1
        while free.casefold() in ids:  # A folder's name may be blind to case.
            number += 1
            free = f"{wanted}-{number}"
        ids[free.casefold()] = free
    return list(ids.values())


def _enrol(folder: Path, students: Sequence[str]) -> None:
    """nbgrader learns of a student by grading them. These have nothing to grade, and still need their row."""
    if not students:
        return
    with tempfile.TemporaryDirectory() as scratch:
        roster = Path(scratch, "students.csv")
        with roster.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([student] for student in ["id", *students])
        run_nbgrader(folder, "the list of learners", "db", "student", "import", str(roster))
