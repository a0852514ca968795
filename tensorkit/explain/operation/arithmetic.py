"""The arithmetic behind an element of a result, through as many operations as stay short."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inspect.values import short_text
from ..wording import listed
from .expressions import STATISTICS, Apply, Element, Expression, evaluate, shown_parts, substituted, written
from .formulas import Formulas
from .links import Links, spoken
from .tape import Shadow

MOST_NUMBERS = 26  # In arithmetic that joins several operations.
MOST_DEPTH = 12
LONGEST_IN_NAMES = 90  # Characters.


@dataclass(frozen=True)
class Arithmetic:
    in_names: str  # "x[0] + x[1]", or "" if that is long or some numbers have no name.
    in_numbers: str  # "1 + 2"
    is_rounded: bool
    legend: str  # "1.5 is the mean and 0.25 the variance of 2 elements"
    last_operation: str  # Its name, if some of the numbers are results of earlier operations.
    copy_of: int | None  # The element, if there is no arithmetic to it.


def plain(number: Any) -> str:
    """A number as it is written in a formula: 2, and not the 2. of a printed tensor."""
    return short_text(np.float64(number) if isinstance(number, float) else number).removesuffix(".")


class Calculator:
    """`name_of` names an element of an input, and gives None for any other."""

    def __init__(self, shadow: Shadow, links: Links, name_of: Callable[[int], str | None]) -> None:
        self._links, self._name_of = links, name_of
        self._snapshots = [each for each in shadow.numbered if each.ids.size]
        self._starts = [int(each.ids.flat[0]) for each in self._snapshots]
        self._made_by = {id(made): each for each in links.findings for made in each.experiment.step.made}
        self._formulas: dict[int, Formulas] = {}
        self._steps: dict[int, tuple[Expression, str] | None] = {}
        self._wholes: dict[int, Expression | None] = {}
        self._numbers: dict[int, tuple[float, str]] = {}

    def __getitem__(self, element: int) -> float:
        return self._number(element)[0]

    def _number(self, element: int) -> tuple[float, str]:
        if element not in self._numbers:
            at = bisect.bisect(self._starts, element) - 1
            value = self._snapshots[at].values.flat[element - self._starts[at]]
            self._numbers[element] = np.float64(value), plain(value)
        return self._numbers[element]

    def arithmetic(self, element: int) -> Arithmetic | None:
        element = self._origin(element)
        if self._name_of(element):
            return Arithmetic("", "", False, "", "", element)
        if not (last := self._last_step(element)):
            return None
        whole = self._whole(element, MOST_DEPTH)
        if whole is not None and self._gives(whole, element):
            return self._written(whole, element, "")
        formula = substituted(last[0], lambda part: Element(self._origin(part.number)))
        if isinstance(formula, Element) or not self._gives(formula, element):
            return None
        return self._written(formula, element, "" if whole == formula else last[1])

    def _origin(self, element: int) -> int:
        """The element that this one is a copy of, through any number of operations, or else itself."""
        while (last := self._last_step(element)) and isinstance(last[0], Element):
            if repr(self[last[0].number]) != repr(self[element]):  # A cast may have rounded it. And nan equals nothing.
                break
            element = last[0].number
        return element

    def _last_step(self, element: int) -> tuple[Expression, str] | None:
        if element not in self._steps:
            self._steps[element] = None
            made = self._snapshots[bisect.bisect(self._starts, element) - 1]
            if findings := self._made_by.get(id(made)):
                if id(findings) not in self._formulas:
                    self._formulas[id(findings)] = Formulas(findings)
                step = findings.experiment.step
                first = next(int(each.ids.flat[0]) for each in step.made if each.ids.size)
                if (formula := self._formulas[id(findings)].of(element - first)) is not None:
                    self._steps[element] = formula, spoken(step)
        return self._steps[element]

    def _whole(self, element: int, depth: int) -> Expression | None:
        """The formula in terms of inputs and constants alone, if it is short."""
        element = self._origin(element)
        if self._name_of(element) or not self._links.is_reached(np.array([element], np.int64))[0]:
            return Element(element)
        if element not in self._wholes:
            last = self._last_step(element) if depth else None
            self._wholes[element] = self._expanded(last[0], depth - 1) if last else None
        return self._wholes[element]

    def _expanded(self, formula: Expression, depth: int) -> Expression | None:
        parts: dict[Element, Expression] = {}
        is_joined, count = False, 0
        for element in _elements(formula):
            if (part := self._whole(element.number, depth)) is None:
                return None
            parts[element] = part
            is_joined, count = is_joined or isinstance(part, Apply), count + len(list(shown_parts(part)))
            if is_joined and count > MOST_NUMBERS:
                return None
        return substituted(formula, parts.__getitem__)

    def _gives(self, formula: Expression, element: int) -> bool:
        """The check that all arithmetic passes before it is shown: on the real numbers, it gives the real value."""
        found, real = evaluate(formula, self), self[element]
        is_close = np.isfinite(real) and abs(found - real) <= 1e-3 * abs(real) + 1e-7
        return bool(is_close or found == real or (np.isnan(found) and np.isnan(real)))

    def _written(self, formula: Expression, element: int, last_operation: str) -> Arithmetic | None:
        parts = list(dict.fromkeys(shown_parts(formula)))
        words = {part: self._word(part) for part in parts}
        if not self._reads_right(formula, element, words):
            return None
        names: dict[Expression, str | None] = {
            part: self._name_of(part.number) for part in parts if isinstance(part, Element)
        }
        statistics = [part for part in parts if isinstance(part, Apply) and part.name in STATISTICS]
        legend = listed([f"{words[part]} is the {part.name}" for part in statistics])
        in_names = ""
        if len(parts) < 10 and all(names.values()):
            labels: dict[Expression, str | None] = {**words, **names, **{part: part.name for part in statistics}}
            in_names = written(formula, lambda part: labels[part] or "")
        shown = [*words.items(), (Element(element), self._number(element)[1])]
        return Arithmetic(
            in_names=in_names if len(in_names) <= LONGEST_IN_NAMES else "",
            in_numbers=written(formula, words.__getitem__),
            is_rounded=any(_is_rounded(word, evaluate(part, self)) for part, word in shown),
            legend=legend and f"{legend} of {len(statistics[0].parts)} elements",
            last_operation=last_operation,
            copy_of=None,
        )

    def _reads_right(self, formula: Expression, element: int, words: dict[Expression, str]) -> bool:
        """Rounded to four figures, 100000008 − 100000000 would not come to 8, nor would 1.00001 > 1 be True."""
        found, real = evaluate(_as_read(formula, words), self), self[element]
        return not np.isfinite(real) or bool(abs(found - real) <= 0.02 * abs(real) + 0.002)

    def _word(self, part: Expression) -> str:
        return self._number(part.number)[1] if isinstance(part, Element) else plain(evaluate(part, self))


def _elements(formula: Expression) -> list[Element]:
    if isinstance(formula, Apply):
        return [element for part in formula.parts for element in _elements(part)]
    return [formula] if isinstance(formula, Element) else []


def _as_read(formula: Expression, words: dict[Expression, str]) -> Expression:
    if isinstance(formula, Apply) and formula.name not in STATISTICS:
        return Apply(formula.name, tuple(_as_read(part, words) for part in formula.parts))
    return _number_in(words[formula])


def _number_in(word: str) -> float:
    return float(word == "True" if word in ("True", "False") else word)


def _is_rounded(word: str, value: float) -> bool:
    """As a float32, 0.1 is not quite a tenth, but that is not worth a ≈."""
    return bool(np.isfinite(value) and np.float32(_number_in(word)) != np.float32(value))
