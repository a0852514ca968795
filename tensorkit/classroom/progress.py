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
    counted = _exercises(learners)
    begun = {task.lesson for each in learners for task, result in each.results.items() if result.state > State.BLANK}
    tasks = [task for task in counted if task.lesson in begun]
    for learner in learners:
        if not learner.notes and counted.keys().isdisjoint(learner.results):
            learner.notes.append("Handed in no notebook with exercises.")
    if all(counted.keys().isdisjoint(learner.results) for learner in learners):
        notes = [f"  {learner.name}: {note}" for learner in learners for note in learner.notes]
        raise Refusal("\n".join(["found no exercises to report on.", *notes]))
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
