"""Exercises about moving tensors. On a CPU alone, an answer that moves nothing would pass."""

from collections.abc import Callable, Sequence
from typing import Any

from .. import cuda
from .checking.trials import Function, library_of
from .checking.verdicts import Verdict
from .exercises import Exercise, Inputs


class DeviceExercise(Exercise):
    """If there is no GPU, one is simulated while an answer for tensorkit is checked."""

    def _judge(self, answer: Function) -> Verdict:
        if cuda.is_available() or library_of(answer).cuda is not cuda:
            return super()._judge(answer)
        cuda.simulate()
        try:
            return super()._judge(answer)
        finally:
            cuda.simulate(False)


def device_exercise(
    *, inputs: Inputs, hints: Sequence[str], check_sharing: bool = True
) -> Callable[[Function], Exercise]:
    return lambda solution: DeviceExercise(solution, inputs=inputs, hints=hints, check_sharing=check_sharing)


def devices_for(library: Any) -> list[str]:
    """The solution runs on tensorkit and the answer may run on PyTorch, so both must have a GPU."""
    return ["cpu", "cuda" if library.cuda.is_available() and cuda.is_available() else "cpu"]
