"""Every small change to a lesson's solution is marked wrong, or is shown to be the same function.

`make test` tries a part of each exercise's mutants, and `make mutants` tries them all.
"""

import copy
import functools
import os

import pytest
from course.equivalent_mutants import ALLOWED, EQUIVALENT, equivalents_of
from course.lesson_exercises import EXERCISES
from course.mutants import mutants
from course.wide_inputs import WideInputs

import tensorkit
from tensorkit.course import exercise
from tensorkit.course.device_exercises import DeviceExercise

WIDE_INPUTS = 10
ONE_IN = 1 if os.environ.get("TENSORKIT_ALL_MUTANTS") == "1" else 8

# A mutant may divide by zero, or read the gradient of a tensor that is no leaf.
pytestmark = [pytest.mark.usefixtures("slowest_computer"), pytest.mark.filterwarnings("ignore")]


def survivors(task, changed):
    """The mutants that are marked right. For speed, the solution runs once, and no advice is looked for."""
    quick = copy.copy(task)
    quick._mistakes, quick._targets = [], functools.cache(task._targets)
    assert quick.check(task._solution)
    assert changed
    return {name: mutant for name, mutant in changed.items() if quick.check(mutant)}


@pytest.mark.parametrize("name", EXERCISES)
def test_only_the_same_function_is_marked_right(name, request):
    task = EXERCISES[name]
    changed = mutants(task._solution)
    assert equivalents_of(name) <= changed.keys()
    tried = dict(list(changed.items())[::ONE_IN])
    accepted, expected = survivors(task, tried), equivalents_of(name) & tried.keys()
    assert accepted.keys() == expected, "Add an input that tells them apart, or say why none can."
    if accepted and task._solution.__code__.co_argcount:  # With no argument, there is no other input to try.
        if isinstance(task, DeviceExercise) and not tensorkit.cuda.is_available():
            tensorkit.cuda.simulate()
            request.addfinalizer(lambda: tensorkit.cuda.simulate(False))
        wide = WideInputs(task, WIDE_INPUTS, ALLOWED.get(name))
        assert {change: found for change, mutant in accepted.items() if (found := wide.first_difference(mutant))} == {}


def test_every_listed_exercise_exists():
    assert set(ALLOWED).union(*EQUIVALENT.values()) <= EXERCISES.keys()


def test_weak_inputs_are_found_out():
    @exercise(inputs=lambda torch: [(torch.tensor([[1.0, 4.0], [4.0, 1.0]]), 2.0)])
    def count_far(x, limit):
        return (x.abs() > limit).sum(dim=1)

    accepted, wide = survivors(count_far, mutants(count_far._solution)), WideInputs(count_far, 50)
    for change in ("(x > limit).sum(dim=1)", "(x.abs() >= limit).sum(dim=1)", "(x.abs() > limit).sum(dim=0)"):
        assert wide.first_difference(accepted[f"return {change}"])
    assert wide.first_difference(count_far._solution) is None
