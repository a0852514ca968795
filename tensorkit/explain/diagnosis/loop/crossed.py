"""With two optimizers, one's update also follows the gradient of the other's loss."""

from ...recording.run import Backward, Clearing, Parameter, Update
from ..evidence import Evidence, names_of
from ..findings import Finding, finding, on


def check(evidence: Evidence) -> Finding | None:
    by_update: dict[tuple[Update, Parameter], list[Backward]] = {}
    for backward in evidence.backwards:
        for parameter, update in evidence.learning_from.get(backward, {}).items():
            by_update.setdefault((update, parameter), []).append(backward)
    crossings = [
        (update, parameter, passes[0], passes[-1])
        for (update, parameter), passes in by_update.items()
        if update.optimizer and passes[0].stack != passes[-1].stack and _served_another(evidence, passes, update)
    ]
    if len({each[0] for each in crossings}) < 2:
        return None
    update, parameter, foreign, own = crossings[0]
    clearings = [each for each in evidence.run.all(Clearing) if parameter in each.parameters]
    return finding(
        "gradients-not-cleared",
        f"The step {on(update)} uses gradients from two losses: its own, {on(own)}, and the one {on(foreign)} that "
        f"another optimizer stepped on. Nothing clears {names_of(each[1] for each in crossings)} between the two. "
        "So these parameters are also trained towards the other network's goal.",
        "Call this optimizer's `zero_grad()` just before its own `backward()`.",
        "11-fitting-a-line",
        [
            (evidence.latest(clearings, update), "clears them too early"),
            (own, "adds its own gradient"),
            (update, "uses the sum"),
            (foreign, "leaves a gradient on these parameters too"),
        ],
        update,
    )


def _served_another(evidence: Evidence, passes: list[Backward], update: Update) -> bool:
    """Whether the first of these passes led to another optimizer's step before the last was run."""
    others = evidence.learning_from[passes[0]].values()
    return any(each.optimizer not in (None, update.optimizer) and each.time < passes[-1].time for each in others)
