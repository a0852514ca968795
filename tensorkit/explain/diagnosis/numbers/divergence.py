"""The loss grows, and stays far above where it began."""

import itertools
import math
import statistics

from ...recording.dataflow import ancestors, origin
from ...recording.run import Backward, Value
from ..evidence import Evidence
from ..findings import Finding, finding, on
from ..source_lines import setting_of_rate

LARGE_DATA = 50


def check(evidence: Evidence) -> Finding | None:
    for place, series in evidence.run.losses.items():
        backward = next((each for each in evidence.learning_from if each.place == place), None)
        losses = list(itertools.takewhile(math.isfinite, series.points))
        if (
            backward
            and len(losses) > 1
            and losses[0] > 0
            and _diverges(evidence, backward, losses, len(losses) < len(series.points))
        ):
            return _finding(evidence, backward, losses, math.isfinite(series.last))
    return None


def _diverges(evidence: Evidence, backward: Backward, losses: list[float], overflows: bool) -> bool:
    first, end = losses[0], statistics.median(losses[-max(2, len(losses) // 4) :])
    if overflows:
        return losses[-1] > 100 * first
    if len(losses) > 6 and losses[-1] > 10 * first and all(b > 1.1 * a > 0 for a, b in itertools.pairwise(losses[-7:])):
        return True  # It grows by a factor at every step.
    # A loss of a policy or a value function may well grow as the rewards do. That of a classifier has a natural scale.
    names = {each.name for each in ancestors([backward.loss])[-6:]}
    if names & {"cross_entropy", "nll_loss"} and len(evidence.run.losses) == 1 and len(losses) > 4 and first > 0.3:
        return end > 4 * first or (max(losses) > 20 * first and end > 1.5 * first)
    has_grown = min(losses) > 0 and max(losses) > 1000 * first and end > 10 * max(first, statistics.median(losses[:3]))
    has_leapt = max(losses[:20]) > 1e4 * first and end > first
    return has_grown or has_leapt


def _finding(evidence: Evidence, backward: Backward, losses: list[float], stays_finite: bool) -> Finding:
    update = next(iter(evidence.learning_from[backward].values()))
    optimizer = update.optimizer
    setter = optimizer.made if optimizer and optimizer.made else update
    rate = f" with a learning rate of {max(optimizer.rates.points):.3g}" if optimizer and optimizer.rates.points else ""
    has_risen = bool(optimizer and optimizer.rates.points and optimizer.rates.last > optimizer.rates.points[0])
    data = _large_data(backward)
    scale = f" The data reaches {data.largest:.3g}, which makes the gradients large." if data else ""
    return finding(
        "loss-diverges",
        f"The loss began at {losses[0]:.3g} and grew to "
        f"{max(losses):.3g}{'' if stays_finite else ', and then to inf or nan'}{rate}. Updates {on(update)} make it "
        f"worse: they overshoot, or go the wrong way.{scale}",
        ("Standardize the data, or divide" if data else "Divide")
        + " the learning rate by 10 until the loss falls."
        + " Check that the update subtracts the gradient." * (not optimizer),
        "11-fitting-a-line",
        [
            (setting_of_rate(setter.place, in_a_loop=has_risen), "sets the learning rate"),
            (setter, "uses the rate"),
            (data.source if data else None, "makes large values"),
            (optimizer.schedule.made_at if optimizer and optimizer.schedule else None, "changes the rate"),
            (backward.loss.source, "computes the loss"),
        ],
    )


def _large_data(backward: Backward) -> Value | None:
    steps = [each for each in ancestors([backward.loss]) if any(value.is_learned for value in each.inputs)]
    data = [
        value for each in steps for value in each.inputs if value.is_float and not value.is_learned and value.is_finite
    ]
    return next(
        (
            origin(each, {"__getitem__", "stack", "to", "float", "split"})
            for each in data
            if LARGE_DATA < each.largest < 1e8
        ),
        None,
    )
