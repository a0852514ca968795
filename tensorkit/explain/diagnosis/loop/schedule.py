"""The learning rate is next to nothing for much of the run."""

from ...recording.run import Update
from ...wording import counted
from ..evidence import Evidence, first, last
from ..findings import Finding, Places, finding
from ..lessons import SCHEDULES
from ..phrases import on
from ..rates import rate_by_hand
from ..source_lines import changes_of_rate

NOTHING = 1e-3  # of the highest rate
LEAST_UPDATES = 8
MOST_WASTED = 0.4  # of the run
MOST_WASTED_AFTER_A_PLATEAU = 0.75  # Such a schedule is meant to end low, once the loss has settled.


def check(evidence: Evidence) -> Finding | None:
    return _of_an_optimizer(evidence) or _by_hand(evidence)


def _of_an_optimizer(evidence: Evidence) -> Finding | None:
    for optimizer in evidence.run.optimizers:
        rates, schedule = optimizer.rates, optimizer.schedule
        waits_for_a_plateau = schedule and len(schedule.bests) > 1
        start = _collapse(rates.points, MOST_WASTED_AFTER_A_PLATEAU if waits_for_a_plateau else MOST_WASTED)
        update = first(evidence.steps_of(optimizer))
        if update and evidence.run.passes and start is not None:
            return _finding(evidence, update, [*rates.points, rates.last], start * rates.stride, rates.count)
    return None


def _by_hand(evidence: Evidence) -> Finding | None:
    writes = [each for each in evidence.updates if each.write and each.place == evidence.updates[0].place]
    by_pass = {each.passes: each for each in writes if rate_by_hand(each) is not None}
    updates = list(by_pass.values())
    rates = [rate_by_hand(each) or 0.0 for each in updates]
    start = _collapse(rates, MOST_WASTED)
    if start is None:
        return None
    return _finding(evidence, updates[0], rates, updates[start].updates, evidence.run.passes)


def _collapse(rates: list[float], most_wasted: float) -> int | None:
    """From where on the rate stays at nothing, if that is more than this share of the run."""
    if len(rates) < LEAST_UPDATES:
        return None
    highest = max(rates)
    start = last(index + 1 for index, rate in enumerate(rates) if rate > NOTHING * highest) or 0
    is_long = len(rates) - start > most_wasted * len(rates)
    return start if is_long and rates[-1] <= NOTHING / 10 * highest else None


def _finding(evidence: Evidence, update: Update, rates: list[float], start: int, count: int) -> Finding:
    optimizer = update.optimizer
    schedule = optimizer.schedule if optimizer else None
    if max(rates) == 0:
        what = f"The learning rate was 0 at all {count:,} updates."
        fix = "Give a rate above 0. A warm-up that starts at 0 must be advanced after each update."
    else:
        what = (
            f"The learning rate fell from {max(rates):.3g} to a thousandth of that or less by update {start + 1:,} of "
            f"{count:,}, and ended at {rates[-1]:.3g}."
        )
        fix = "Decay more slowly. A schedule that counts epochs must be advanced once an epoch, not once a batch."
    places: Places
    if schedule:
        stepped = f"stepped {counted(schedule.steps, 'time')}, {on(schedule.stepped_at)}"
        what += f" Its {schedule.kind} was {stepped if schedule.steps else 'never stepped'}."
        if len(schedule.bests) == 1:
            what += " It never counted a value as better than the first."
            fix = 'Give it `mode="min"` for a loss and `mode="max"` for an accuracy, and a fresh value once an epoch.'
        places = [(schedule.stepped_at, "advances the schedule"), (schedule.made_at, "makes the schedule")]
    else:
        places = [(each, "sets the rate") for each in changes_of_rate(update.place, evidence.files)[-2:]]
    return finding(
        "learning-rate-vanishes",
        f"{what} With such a rate, updates change next to nothing.",
        fix,
        SCHEDULES,
        [*places, (optimizer.made if optimizer else None, "sets the first rate"), (update, "uses the rate")],
    )
