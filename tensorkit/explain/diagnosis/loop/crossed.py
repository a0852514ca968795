"""With two optimizers, one's update also follows the gradient of the other's loss."""

from collections.abc import Iterator
from typing import NamedTuple

from ...recording.run import Backward, Parameter, Update
from ..evidence import Evidence, latest
from ..findings import Finding, finding
from ..lessons import ACCUMULATING
from ..phrases import names_of, on


class Crossing(NamedTuple):
    update: Update
    parameter: Parameter
    foreign: Backward
    own: Backward


def check(evidence: Evidence) -> Finding | None:
    crossings = list(_crossings(evidence))
    if len({each.update for each in crossings}) < 2:
        return None
    update, parameter, foreign, own = crossings[0]
    clearings = [each for each in evidence.clearings if parameter in each.parameters]
    return finding(
        "gradients-not-cleared",
        f"The step {on(update)} uses gradients from two losses: its own, {on(own)}, and the one {on(foreign)} that "
        f"another optimizer stepped on. Nothing clears {names_of(each.parameter for each in crossings)} between the "
        "two. So this network is also trained toward the other one's goal.",
        "Call this optimizer's `zero_grad()` just before its own `backward()`.",
        ACCUMULATING,
        [
            (latest(clearings, update), "clears them too early"),
            (own, "adds its own gradient"),
            (update, "uses the sum"),
            (foreign, "leaves a gradient on these parameters too"),
        ],
        update,
    )


def _crossings(evidence: Evidence) -> Iterator[Crossing]:
    passes_behind: dict[tuple[Update, Parameter], list[Backward]] = {}
    for backward in evidence.backwards:
        for parameter, update in evidence.learning_from.get(backward, {}).items():
            passes_behind.setdefault((update, parameter), []).append(backward)
    for (update, parameter), passes in passes_behind.items():
        crossing = Crossing(update, parameter, passes[0], passes[-1])
        if update.optimizer and passes[0].stack != passes[-1].stack and _served_another(evidence, crossing):
            yield crossing


def _served_another(evidence: Evidence, crossing: Crossing) -> bool:
    """Whether the first pass led to another optimizer's step before the second was run."""
    steps = [each for each in evidence.learning_from[crossing.foreign].values() if each.time < crossing.own.time]
    return any(each.optimizer not in (None, crossing.update.optimizer) for each in steps)
