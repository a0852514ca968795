"""A drawing whose boxes open and close with no kernel.

It is still drawn once, in Python. A length that depends on which boxes are open is a `Stretch`: a formula, which the
browser works out again after each click (widgets/static/opening.js).
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, TypeAlias

from .svg import Markup, tag

GEOMETRY = {"x", "y", "cx", "cy", "width", "height", "d", "transform"}  # These never hold a learner's text.
_REFERENCE = re.compile(r"\{(\d+)\}")


class Stretch:
    """It can be added, subtracted and scaled, and written into the `GEOMETRY` of `Sheet.tag` as a float can."""

    def __init__(self, sheet: Sheet, number: int) -> None:
        self.sheet, self.number = sheet, number

    def __add__(self, other: Length) -> Length:
        return self if other == 0 else self.sheet.formula(at_first(self) + at_first(other), "sum", self, other)

    def __mul__(self, factor: float) -> Length:
        return self.sheet.formula(at_first(self) * factor, "product", self, factor)

    def __sub__(self, other: Length) -> Length:
        return self + other * -1

    def __rsub__(self, other: float) -> Length:
        return self * -1 + other

    def __truediv__(self, divisor: float) -> Length:
        return self * (1 / divisor)

    def __format__(self, _: str) -> str:
        return f"{{{self.number}}}"

    __radd__ = __add__


Length: TypeAlias = float | Stretch


def at_first(length: Length) -> float:
    """Its value before the learner has opened or closed anything."""
    return length.sheet.values[length.number] if isinstance(length, Stretch) else length


def sent(operand: Length | str) -> tuple[int] | float | str:
    """A length as the browser is given it."""
    return (operand.number,) if isinstance(operand, Stretch) else operand


def longest(*lengths: Length) -> Length:
    stretches = list({each.number: each for each in lengths if isinstance(each, Stretch)}.values())
    fixed = [each for each in lengths if not isinstance(each, Stretch)]
    candidates: list[Length] = [*stretches, max(fixed)] if fixed else [*stretches]
    if len(candidates) == 1:
        return candidates[0]
    return stretches[0].sheet.formula(max(map(at_first, lengths)), "max", *candidates)


class Sheet:
    """What one drawing is drawn on. Each box has a name with no spaces, and those in `opened` are open at first.

    On a still sheet nothing will change, so every length is a float and what is hidden is left out.
    """

    def __init__(self, opened: Collection[str] = (), *, is_still: bool = False) -> None:
        self.opened, self.is_still = set(opened), is_still
        self.values: list[float] = []
        self._numbers: dict[tuple[Any, ...], int] = {}

    def formula(self, value: float, kind: str, *operands: Length | str) -> Stretch:
        key = kind, *map(sent, operands)
        if key not in self._numbers:
            self._numbers[key] = len(self.values)
            self.values.append(value)
        return Stretch(self, self._numbers[key])

    def either(self, box: str, when_open: Length, when_closed: Length) -> Length:
        first = when_open if box in self.opened else when_closed
        if self.is_still or when_open == when_closed:
            return first
        return self.formula(at_first(first), "either", box, when_open, when_closed)

    def while_open(self, box: str, *children: str) -> Markup:
        return self._shown_if(box in self.opened, children, data_while_open=box)

    def while_closed(self, box: str, *children: str) -> Markup:
        return self._shown_if(box not in self.opened, children, data_while_closed=box)

    def _shown_if(self, is_shown: bool, children: tuple[str, ...], **condition: Any) -> Markup:
        if self.is_still:
            return tag("g", *children) if is_shown else Markup()
        return tag("g", *children, display=None if is_shown else "none", **condition)

    def tag(self, name: str, *children: str, **attributes: Any) -> Markup:
        """Like `svg.tag`, but its geometry may stretch: `height=bottom - top` or `d=f"M0 {top:g}V{bottom:g}"`."""
        templates = []
        for key, value in attributes.items():
            if key in GEOMETRY and "{" in (template := f"{value}"):
                templates.append(f"{key}={template}")
                attributes[key] = _REFERENCE.sub(lambda match: f"{self.values[int(match[1])]:g}", template)
        return tag(name, *children, data_stretch=";".join(templates) or None, **attributes)

    def moved(self, x: Length, y: Length, *children: str) -> Markup:
        return self.tag("g", *children, transform=f"translate({x:g} {y:g})")

    def for_browser(self, width: Length, height: Length) -> dict[str, Any]:
        """What a scene holds under "opening". The size is that of the whole <svg>, margins and all."""
        return {"formulas": list(self._numbers), "opened": sorted(self.opened), "size": [sent(width), sent(height)]}
