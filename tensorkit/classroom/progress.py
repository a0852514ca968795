"""A class's progress: what each learner has done, and how each exercise has gone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .hand_ins import read_hand_ins
from .learners import Learner, learners_in
from .refusal import Refusal
from .saved_results import State, Task, course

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
    root = read_hand_ins(paths)
    if not root.name and not root.contents:
        raise Refusal(f"there is no notebook or zip file in {', '.join(map(str, paths))}.")
    learners = learners_in(root)
    tasks = _tasks_begun(learners)
    counted = {*tasks, *course().unanswered}
    for learner in learners:
        if not learner.notes and counted.isdisjoint(learner.results):
            learner.notes.append("Handed in no notebook with exercises.")
    if all(counted.isdisjoint(learner.results) for learner in learners):
        notes = [f"  {learner.name}: {note}" for learner in learners for note in learner.notes]
        raise Refusal("\n".join(["found no exercises to report on.", *notes]))
    tallies = [_tally(task, learners) for task in tasks]
    tallies.sort(key=lambda tally: [-tally.states[state] for state in STUCK])
    return Progress(learners, tasks, tallies)


def _tasks_begun(learners: list[Learner]) -> list[Task]:
    known = course().unanswered
    begun, others = set(), dict[Task, None]()
    for learner in learners:
        for task, result in learner.results.items():
            if task not in known and result.has_verdict:
                others[task] = None
            if result.state > State.BLANK:
                begun.add(task.lesson)
    return [task for task in [*known, *others] if task.lesson in begun]


def _tally(task: Task, learners: list[Learner]) -> Tally:
    wrong = [learner.results[task].message for learner in learners if learner.state(task) is State.WRONG]
    return Tally(task, Counter(learner.state(task) for learner in learners), Counter(wrong))
