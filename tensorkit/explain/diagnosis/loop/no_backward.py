"""An optimizer steps, and nothing ever computes a gradient."""

from ..evidence import Evidence
from ..findings import Finding, finding, on
from ..source_lines import named_but_not_called


def check(evidence: Evidence) -> Finding | None:
    steps = [each for each in evidence.updates if each.optimizer]
    uncalled = named_but_not_called("backward", evidence.files)
    losses = [each for each in evidence.operations for value in each.outputs if value.requires_grad and value.size == 1]
    if evidence.run.passes or evidence.updated or not (len(steps) > 1 or (uncalled and losses)):
        return None
    loss = evidence.latest(losses, steps[0]) if steps else losses[0]
    # Scripts that step an optimizer only to move its schedule along have no loss.
    if not loss:
        return None
    return finding(
        "no-backward",
        f"The loss is computed {on(loss)}, but `backward()` never ran. Every `.grad` stays None, "
        "and an update skips a parameter that has no gradient.",
        "Add the parentheses: without them the method is not called."
        if uncalled
        else "Call `loss.backward()` before the step.",
        "11-fitting-a-line",
        [
            (uncalled, "names `backward` without calling it"),
            (steps[0] if steps else None, "finds no gradients"),
            (loss, "computes the loss"),
            (evidence.latest(evidence.run.events, steps[0]) if steps else None, "runs just before the step"),
        ],
    )
