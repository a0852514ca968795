"""A class's progress: what each learner has done, and how each exercise has gone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..saved_results import State, Task, course
from ..submissions.reading import read_submissions
from .learners import Learner, learner_of

STUCK = (State.WRONG, State.READ_SOLUTION)


@dataclass(frozen=True)
class Tally:
    """How one exercise went, over the whole class."""

    task: Task
    states: Counter[State]
    messages: Counter[str]


@dataclass(frozen=True)
class Progress:
    learners: list[Learner]
    tasks: list[Task]  # Every exercise of each lesson that someone has begun, in the course's order.
    tallies: list[Tally]  # The same exercises, those that most got wrong first.


def progress(paths: Sequence[Path]) -> Progress:
    submissions = read_submissions(paths)
    learners = list(map(learner_of, submissions))
    counted = _exercises(learners)
    begun = {task.lesson for each in learners for task, result in each.results.items() if result.state > State.BLANK}
    tasks = [task for task in counted if task.lesson in begun]
    for learner, submission in zip(learners, submissions, strict=True):
        learner.results = {task: result for task, result in learner.results.items() if task in counted}
        if any(file.item.assignment and not counted.keys() & file.item.results for file in submission.files):
            learner.notes.append("Handed in an assignment that has no saved check. nbgrader can mark it.")
        elif learner.has_a_notebook and not learner.results:
            learner.notes.append("Handed in no notebook with exercises.")
    # A site's download still shows who handed in. Anything else is likelier to be the wrong folder.
    if not any(learner.results for learner in learners) and not any(each.sender.id for each in submissions):
        notes = [f"  {learner.name}: {note}" for learner in learners for note in learner.notes]
        raise UserError("\n".join(["found no exercises to report on.", *notes]))
    tallies = [_tally(task, learners) for task in tasks]
    tallies.sort(key=lambda tally: [-tally.states[state] for state in STUCK])
    return Progress(learners, tasks, tallies)


def _exercises(learners: list[Learner]) -> dict[Task, None]:
    """In order: those of the course, and then an instructor's own, which are known by their verdicts."""
    own = [task for learner in learners for task, result in learner.results.items() if result.has_verdict]
    return dict.fromkeys([*course().unanswered, *own])


def _tally(task: Task, learners: list[Learner]) -> Tally:
    wrong = [learner.results[task].message for learner in learners if learner.state(task) is State.WRONG]
    return Tally(task, Counter(learner.state(task) for learner in learners), Counter(wrong))
