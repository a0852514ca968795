"""Vertical scales. Each maps a number to a height in a chart, and knows its ticks."""

import itertools
import math
from collections.abc import Iterable

from tensorkit.explain.training.text import number

HEIGHT = 76
PADDING = 4
REACH = 6  # How many powers of ten a scale goes beyond the first iteration's values.
APART = 13  # Zeros and nans have no place on a scale of powers, so each gets a line this far from its ends.


class Scale:
    def __init__(self, low: float, high: float, has_nan: bool = False, has_zero: bool = False) -> None:
        self.low, self.high, self.has_nan, self.has_zero = low, high, has_nan, has_zero
        self.top, self.bottom = PADDING + APART * has_nan, HEIGHT - PADDING - APART * has_zero

    def y(self, value: float) -> float:
        return self.height_of(value) if math.isfinite(value) else PADDING

    def height_of(self, level: float) -> float:
        return round(self.bottom - (self.bottom - self.top) * (level - self.low) / (self.high - self.low), 1)

    def ticks(self) -> dict[float, str]:
        """Labels by their height."""
        return self.round_ticks() | ({PADDING: "nan/inf"} if self.has_nan else {})

    def round_ticks(self) -> dict[float, str]:
        step = round_step(self.high - self.low, 4)
        levels = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return {self.height_of(level * step): number(level * step) for level in levels}


class Shares(Scale):
    def round_ticks(self) -> dict[float, str]:
        return {self.y(share): f"{share:.0%}" for share in (0, 0.5, 1)}


class Powers(Scale):
    """`low` and `high` are powers of ten. A value beyond one is drawn there, and that end's label says so."""

    is_cut_below = is_cut_above = False

    def y(self, value: float) -> float:
        if not math.isfinite(value):
            return PADDING
        return self.height_of(min(max(math.log10(value), self.low), self.high)) if value > 0 else HEIGHT - PADDING

    def round_ticks(self) -> dict[float, str]:
        ends: dict[float, str] = {self.top: f"≥{_power(self.high)}"} if self.is_cut_above else {}
        ends |= {self.bottom: f"≤{_power(self.low)}"} if self.is_cut_below else {}
        step = math.ceil((self.high - self.low) * APART / (self.bottom - self.top))
        powers = range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)
        ticks = {self.height_of(power): _power(power) for power in powers}
        ticks = {y: label for y, label in ticks.items() if all(abs(y - end) >= APART for end in ends)}
        return {**ticks, **ends} | ({HEIGHT - PADDING: "0"} if self.has_zero else {})


def _power(power: float) -> str:
    return f"{10**power:g}" if abs(power) < 3 else f"1e{power}"


def round_step(span: float, most: int) -> float:
    """The least of 1, 2, 5, 10 and so on that cuts `span` into at most so many parts."""
    powers = itertools.count(math.floor(math.log10(span / most)))
    steps: Iterable[float] = (digit * 10.0**power for power in powers for digit in (1, 2, 5))
    return next(step for step in steps if step * most >= span)


def powers_for(values: list[float], first: list[float]) -> Scale:
    """`first` are those that the runs began with. A later leap to 1e30 must not flatten them."""
    low, high = _powers_around(values)
    first_low, first_high = _powers_around(first) if any(0 < value < math.inf for value in first) else (low, high)
    bottom, top = max(low, first_low - REACH), min(high, first_high + REACH)
    scale = Powers(min(bottom, top - 2), top, not all(map(math.isfinite, values)), 0 in values)
    scale.is_cut_below, scale.is_cut_above = bottom > low, top < high
    return scale


def _powers_around(values: list[float]) -> tuple[int, int]:
    positive = [value for value in values if 0 < value < math.inf] or [1.0]
    return math.floor(math.log10(min(positive))), math.ceil(math.log10(max(positive)))


def scale_for_losses(losses: list[float], first: list[float]) -> Scale:
    finite = [loss for loss in losses if math.isfinite(loss)] or [1.0]
    low, high = min(finite), max(finite)
    if low >= 0 and high > 50 * min((loss for loss in finite if loss), default=high):
        return powers_for(losses, first)
    low, high = max(min(low, 0), -1e300), min(max(high, 0), 1e300)
    return Scale(low, high if high - low > 1e-300 else low + 1, not all(map(math.isfinite, losses)))
