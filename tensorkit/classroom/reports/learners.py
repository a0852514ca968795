"""Which of a learner's saved results count: for each lesson, those of the newest attempt that has an answer in it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...explain.wording import counted, listed
from ..saved_results import Result, State, Task
from ..submissions.attempts import Attempt, File, Submission

Results = dict[Task, Result]


@dataclass
class Learner:
    name: str
    results: Results
    notes: list[str]
    has_a_notebook: bool  # One that could be read.

    def state(self, task: Task) -> State:
        return self.results[task].state if task in self.results else State.MISSING


def learner_of(submission: Submission) -> Learner:
    attempts = submission.attempts
    results: Results = {}
    notes, repeated, from_earlier = list[str](), list[str](), list[str]()
    for lesson in sorted({task.lesson for file in submission.files for task in file.item.results}):
        # The save button packs every lesson, so an untouched one must not push out work that was handed in before.
        begun = [attempt for attempt in attempts if _answered_copies(attempt, lesson)]
        versions = [best for attempt in begun or attempts if (best := _best(attempt, lesson))]
        results |= versions[0]
        if begun:
            notes += _doubts(lesson, begun[0], versions)
            if begun[0] is not attempts[0]:
                from_earlier.append(lesson)
            if begun[1:]:
                repeated.append(lesson)
    if repeated:
        notes.insert(0, f"Handed in answers to {listed(repeated)} more than once; the newest count.")
    if from_earlier:
        reason = "as nothing newer that could be read has an answer there"
        notes.insert(0, f"For {listed(from_earlier)}, an earlier hand-in counts, {reason}.")
    return Learner(submission.name, results, submission.notes + notes, any(each.notebooks for each in attempts))


def _answered_copies(attempt: Attempt, lesson: str) -> list[File]:
    return [
        file
        for file in attempt.notebooks
        if any(task.lesson == lesson and result.state > State.BLANK for task, result in file.item.results.items())
    ]


def _best(attempt: Attempt, lesson: str) -> Results:
    """Nothing tells which of an attempt's copies is the newer, so each exercise has its best result."""
    best: Results = {}
    for file in attempt.notebooks:
        for task, result in file.item.results.items():
            if task.lesson == lesson:
                best[task] = max(result, best.get(task, result))
    return best


def _doubts(lesson: str, attempt: Attempt, versions: list[Results]) -> Iterator[str]:
    copies = {file.item.checksum for file in _answered_copies(attempt, lesson) if not file.item.is_spare_copy}
    if len(copies) > 1:
        yield f"Has {len(copies)} copies of {lesson}; the best results count."
    rights = [sum(result.state is State.RIGHT for result in version.values()) for version in versions]
    if max(rights) > rights[0]:
        most = counted(max(rights), "right answer")
        yield f"An earlier {lesson} had {most}, and the one that counts has {rights[0]}."
