"""How far to go in a direction. Nocedal and Wright, "Numerical Optimization" (2006), algorithms 3.5 and 3.6.

A good length meets the two strong Wolfe conditions: the loss has fallen by enough, and its derivative has shrunk.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..core.tensor import Tensor

C1, C2 = 1e-4, 0.9  # How much is enough, for each condition.


class Point(NamedTuple):
    """What was found at a distance along the line."""

    t: float
    loss: float
    slope: float
    grad: Tensor


class StrongWolfe:
    """One search. It gives up after `retries` points beyond the first, or when it is down to `resolution`."""

    def __init__(self, evaluate: Callable[[float], Point], start: Point, retries: int, resolution: float) -> None:
        self.evaluate, self.start, self.retries, self.resolution = evaluate, start, retries, resolution

    def falls_enough(self, point: Point) -> bool:
        return not point.loss > self.start.loss + C1 * point.t * self.start.slope

    def is_flat(self, point: Point) -> bool:
        return abs(point.slope) <= -C2 * self.start.slope

    def search(self, t: float) -> Point:
        """Try longer and longer steps, until one is good or a good one must lie behind."""
        last, point = self.start, self.evaluate(t)
        for tried in range(self.retries):
            if not self.falls_enough(point) or (tried > 1 and point.loss >= last.loss):
                return self.zoom(last, point, self.retries - tried)
            if self.is_flat(point):
                return point
            if point.slope >= 0:
                return self.zoom(last, point, self.retries - tried)
            t = cubic_minimum(last, point, point.t + 0.01 * (point.t - last.t), 10 * point.t)
            last, point = point, self.evaluate(t)
        return self.zoom(self.start, point, 0)

    def zoom(self, one: Point, other: Point, retries: int) -> Point:
        """Narrow down the interval between two points. `best` is the end with the lower loss."""
        best, other = (one, other) if one.loss <= other.loss else (other, one)
        was_near_end = False
        for _ in range(retries):
            left, right = sorted((best.t, other.t))
            if right - left < self.resolution:
                break
            t, margin = cubic_minimum(best, other, left, right), 0.1 * (right - left)
            # A point near an end hardly narrows the interval, so that is not allowed twice in a row.
            is_near_end = min(t - left, right - t) < margin
            if is_near_end and (was_near_end or t in (left, right)):
                t, is_near_end = min(max(t, left + margin), right - margin), False
            point, was_near_end = self.evaluate(t), is_near_end
            if not self.falls_enough(point) or point.loss >= best.loss:
                best, other = (best, point) if best.loss <= point.loss else (point, best)
            elif self.is_flat(point):
                return point
            else:
                best, other = point, best if point.slope * (other.t - best.t) >= 0 else other
        return best


def cubic_minimum(a: Point, b: Point, left: float, right: float) -> float:
    """Where, from `left` to `right`, the cubic with two points' losses and slopes is lowest: equation 3.59."""
    try:
        d1 = a.slope + b.slope - 3 * (a.loss - b.loss) / (a.t - b.t)
        d2 = math.copysign(math.sqrt(d1 * d1 - a.slope * b.slope), b.t - a.t)
        t = b.t - (b.t - a.t) * (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2)
    except (ValueError, ZeroDivisionError):  # It has no minimum.
        t = math.nan
    return (left + right) / 2 if math.isnan(t) else min(max(t, left), right)
