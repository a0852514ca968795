"""Every exercise of every lesson, held to its own solution and known mistakes."""

import pytest
from course.lesson_exercises import EXERCISES
from explain.libraries import written_for

every_exercise = pytest.mark.parametrize("task", EXERCISES.values(), ids=EXERCISES)


@every_exercise
def test_the_solution_passes(slowest_computer, torch, task):
    assert task.check(written_for(torch, task._solution)).status == "right"


@every_exercise
def test_each_known_mistake_fails_with_its_own_advice(torch, task):
    assert task._mistakes
    for wrong_answer, advice in task._mistakes:
        verdict = task.check(written_for(torch, wrong_answer))
        assert verdict.status == "wrong"
        assert verdict.message.endswith(advice)


@every_exercise
def test_a_blank_fails_and_offers_hints(task):
    verdict = task.check(lambda *_: ...)
    assert verdict.status == "blank"
    assert verdict.hints
