"""The loss grows, and stays far above where it began."""

import itertools
import math
import statistics

from ...recording.dataflow import ancestors, selected_from
from ...recording.run import Backward, Update, Value
from ..evidence import Evidence, first, weights_behind
from ..findings import Finding, Places, beginning_at, finding
from ..lessons import LEARNING_RATE, UPDATING
from ..phrases import on
from ..rates import first_rate, lines_setting_rate
from ..source_lines import changes_of_rate

KIND = "loss-diverges"
LARGE_DATA = 50


def check(evidence: Evidence) -> Finding | None:
    for place, series in evidence.run.losses.items():
        backward = first(each for each in evidence.learning_from if each.place == place)
        losses = list(itertools.takewhile(math.isfinite, series.points))
        if not backward or len(losses) < 2 or losses[0] <= 0 or _is_meant_to_rise(evidence, backward):
            continue
        overflows = len(losses) < len(series.points)
        if (losses[-1] > 100 * losses[0]) if overflows else _diverges(evidence, backward, losses):
            update = _last_before_the_rise(losses) * series.stride * evidence.run.updates / series.count
            return beginning_at(round(update), _finding(evidence, backward, losses, overflows))
    return None


def _last_before_the_rise(losses: list[float]) -> int:
    return max(position for position in range(losses.index(max(losses)) + 1) if losses[position] <= losses[0])


def _is_meant_to_rise(evidence: Evidence, backward: Backward) -> bool:
    """An attack on a network, or a picture of what it responds to, climbs by changing the input."""
    changes_only_an_input = not any(each.layer for each in evidence.learning_from[backward])
    has_a_network = any(each.layer for each in weights_behind([backward.loss]))
    return changes_only_an_input and has_a_network and _ascends(evidence.first_update_from(backward))


def _ascends(update: Update) -> bool:
    """As `w += 0.1 * w.grad` does."""
    write = update.write
    if not write or write.name != "add_":
        return False
    product = write.inputs[-1].source
    if not product or product.name not in ("mul", "grad", "data"):
        return False
    factors = [each for each in (*product.args, write.kwargs.get("alpha")) if isinstance(each, int | float)]
    return bool(factors) and math.prod(factors) > 0 and all(each.made_with != "neg" for each in product.inputs)


def _diverges(evidence: Evidence, backward: Backward, losses: list[float]) -> bool:
    start, peak = losses[0], max(losses)
    end = statistics.median(losses[-max(2, len(losses) // 4) :])
    grows_at_every_step = all(new > 1.1 * old > 0 for old, new in itertools.pairwise(losses[-7:]))
    if len(losses) > 6 and losses[-1] > 10 * start and grows_at_every_step:
        return True
    # A loss of a policy or a value function may well grow as the rewards do. That of a classifier has a natural scale.
    is_a_classifier = any(each.name in ("cross_entropy", "nll_loss") for each in ancestors([backward.loss])[-6:])
    if is_a_classifier and len(evidence.run.losses) == 1 and len(losses) > 4 and start > 0.3:
        return end > 4 * start or (peak > 20 * start and end > 1.5 * start)
    has_grown = min(losses) > 0 and peak > 1000 * start and end > 10 * max(start, statistics.median(losses[:3]))
    has_leapt = max(losses[:20]) > 1e4 * start and end > start
    return has_grown or has_leapt


def _finding(evidence: Evidence, backward: Backward, losses: list[float], overflows: bool) -> Finding:
    update = evidence.first_update_from(backward)
    growth = f"The loss began at {losses[0]:.3g} and grew to {max(losses):.3g}"
    growth += ", and then overflowed." if overflows else "."
    computing = (backward.loss.source, "computes the loss")
    if _ascends(update):
        message = f"{growth} The update {on(update)} adds the gradient, which points toward a higher loss."
        return finding(KIND, message, "Subtract it: `w -= lr * w.grad`.", UPDATING, [(update, "updates"), computing])
    rate, data = first_rate(update), _large_data(backward)
    places = lines_setting_rate(update, evidence.files)
    message = f"{growth} The updates {on(update)} most likely overshoot"
    if update.optimizer and rate is not None and update.optimizer.rates.last > rate:
        message += f", with a learning rate that rose from {rate:.3g} to {update.optimizer.rates.last:.3g}."
        places = _lines_raising_rate(evidence, update) + places
    else:
        message += f", with a learning rate of {rate:.3g}." if rate else "."
    fix = "Divide the learning rate by 10 until the loss falls."
    if data:
        message += f" The data reaches {data.largest:.3g}, which makes the gradients large."
        fix = "Standardize the data, or divide the learning rate by 10 until the loss falls."
        places.insert(2, (data.source, "makes large values"))
    return finding(KIND, message, fix, LEARNING_RATE, [*places, computing])


def _lines_raising_rate(evidence: Evidence, update: Update) -> Places:
    if update.optimizer and update.optimizer.schedule:
        return [(update.optimizer.schedule.made_at, "changes the rate")]
    return [(each, "changes the rate") for each in changes_of_rate(update.place, evidence.files)[-1:]]


def _large_data(backward: Backward) -> Value | None:
    for operation in ancestors([backward.loss]):
        if any(each.is_learned for each in operation.inputs):
            for each in operation.inputs:
                if each.is_float and not each.is_learned and LARGE_DATA < each.largest < 1e8:
                    return selected_from(each)
    return None
