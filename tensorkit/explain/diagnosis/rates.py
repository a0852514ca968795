"""The learning rate of an update, and the line that sets it."""

from ..recording.run import Update
from .evidence import first
from .findings import Places, caller_of
from .source_lines import rate_written_as, setting_of_rate


def rate_by_hand(update: Update) -> float | None:
    """The number that multiplies the gradient in `w -= rate * w.grad`."""
    if not update.write:
        return None
    numbers = [update.write.kwargs.get("alpha")]
    product = update.write.inputs[-1].source
    if product and product.name == "mul":
        numbers += product.args
    return first(abs(each) for each in numbers if isinstance(each, int | float))


def first_rate(update: Update) -> float | None:
    return first(update.optimizer.rates.points) if update.optimizer else rate_by_hand(update)


def lines_setting_rate(update: Update, files: list[str]) -> Places:
    user = update.optimizer.made if update.optimizer and update.optimizer.made else update
    rate = first_rate(update)
    written = rate_written_as(rate, user.stack, files) if rate else None
    return [
        (written or setting_of_rate(user.place), "sets the learning rate"),
        (user, "uses the rate"),
        *caller_of(user),
    ]
