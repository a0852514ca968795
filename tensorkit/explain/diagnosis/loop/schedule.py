"""The learning rate is next to nothing for much of the run."""

from ...recording.run import Update
from ..evidence import Evidence
from ..findings import Finding, finding, on
from ..source_lines import setting_of_rate

NOTHING = 1e-3  # of the highest rate


def check(evidence: Evidence) -> Finding | None:
    for optimizer in evidence.run.optimizers:
        rates, schedule = optimizer.rates, optimizer.schedule
        update = next((each for each in evidence.updates if each.optimizer is optimizer), None)
        # A schedule that waits for a plateau is meant to end low, once the loss has settled.
        most_wasted = 0.75 if schedule and schedule.kind == "ReduceLROnPlateau" else 0.4
        if update and evidence.run.passes and (start := _collapse(rates.points, most_wasted)) is not None:
            found = _finding(evidence, update, rates.points, start * rates.stride, rates.count)
            return found
    by_hand = [each for each in evidence.updates if each.write and each.place == evidence.updates[0].place]
    rates_by_hand = {each.passes: rate for each in by_hand if (rate := _rate_of(each)) is not None}
    if (start := _collapse(list(rates_by_hand.values()), 0.4)) is not None:
        return _finding(evidence, by_hand[0], list(rates_by_hand.values()), start, evidence.run.updates)
    return None


def _collapse(rates: list[float], most_wasted: float) -> int | None:
    """From where on the rate stays at nothing, if that is more than this share of the run."""
    if len(rates) < 8:
        return None
    start = max((index + 1 for index, rate in enumerate(rates) if rate > NOTHING * max(rates)), default=0)
    return start if len(rates) - start > most_wasted * len(rates) and rates[-1] <= NOTHING / 10 * max(rates) else None


def _rate_of(update: Update) -> float | None:
    """The number that multiplies the gradient."""
    assert update.write
    product = update.write.inputs[-1].source
    numbers = [update.write.kwargs.get("alpha"), *(product.args if product and product.name == "mul" else ())]
    return next((abs(each) for each in numbers if isinstance(each, float)), None)


def _finding(evidence: Evidence, update: Update, rates: list[float], start: int, count: int) -> Finding:
    optimizer = update.optimizer
    schedule = optimizer.schedule if optimizer else None
    if max(rates) == 0:
        what = f"The learning rate was 0 at all {count} updates."
    else:
        what = (
            f"The learning rate fell from {max(rates):.3g} to under a thousandth of that by update {start + 1} of "
            f"{count}, and ended at {rates[-1]:.3g}."
        )
    if schedule:
        what += f" Its {schedule.kind} was stepped {schedule.steps} times" + f", {on(schedule.stepped_at)}." * bool(
            schedule.steps
        )
    return finding(
        "learning-rate-vanishes",
        f"{what.rstrip('.')}. With such a rate, updates change next to nothing.",
        "A schedule that counts epochs must be stepped once an epoch, not once a batch. Otherwise, decay more slowly."
        if max(rates)
        else "Give a rate above 0. A warm-up that starts at 0 needs its scheduler's `step()` after each update.",
        "16-training-a-network",
        [
            (schedule.stepped_at if schedule else setting_of_rate(update.place, in_a_loop=True), "lowers the rate"),
            (schedule.made_at if schedule else None, "makes the schedule"),
            (optimizer.made if optimizer else None, "sets the first rate"),
            (update, "uses the rate"),
        ],
    )
