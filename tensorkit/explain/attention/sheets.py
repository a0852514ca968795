"""All the words and numbers of a picture, as text. A browser then only has to look them up.

A head's sheet has named fields. Each is a matrix of texts, which broadcasts if it has one row or one column.
A text may name another field, as in "The weight is {weight}.", and "{{" stands for a brace.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .facts import Floats, Positions

NUMBER = -1  # As a choice: show the number.
_NAMED = re.compile(r"\{\{|\{([\w-]+)\}")


@dataclass(frozen=True)
class Choice:
    """Each element picks one of the texts, or else its own number."""

    texts: Sequence[str]
    choices: ArrayLike
    numbers: Floats | None = None


Field: TypeAlias = str | Choice | Floats
Fields: TypeAlias = dict[str, Field]
Sheet: TypeAlias = dict[str, Positions]  # For each field, where its texts are in the list of all texts.


def literal(words: str) -> str:
    """The learner's own words, made safe to put in a field."""
    return words.replace("{", "{{")


def first_that_applies(cases: Mapping[str, Any], otherwise: str) -> Choice:
    """For each element, the first text whose condition is true there."""
    choices: Any = len(cases)
    for number, condition in reversed(list(enumerate(cases.values()))):
        choices = np.where(condition, number, choices)
    return Choice([*cases, otherwise], choices)


def number_text(number: float) -> str:
    """Three figures, and fewer for a small number. Only 0 itself is written as 0.

    >>> [number_text(x) for x in (12.345, 0.5, 0.012345, 3.1e-9, 0, -1e9)]
    ['12.3', '0.500', '0.012', '3e-09', '0', '-1e+09']
    """
    size = abs(number)
    if size == 0:
        return "0"
    if size < 1e-4:
        return f"{number:.0e}"
    if size < 0.1:
        return f"{number:#.2g}"
    return f"{number:#.3g}".rstrip(".") if size < 999.5 else f"{number:.3g}"


def _rounded(numbers: Floats) -> Floats:
    """To the figures that `number_text` shows, so that few different texts are left."""
    sizes = abs(numbers)
    with np.errstate(all="ignore"):
        unit = np.exp(math.log(10) * (np.floor(np.log10(sizes)) - (sizes >= 1e-4) - (sizes >= 0.1)))
        rounded = np.round(numbers / unit) * unit
    return np.where(np.isfinite(rounded), rounded, numbers)


class Sheets:
    """`by_head[layer, head]` is a sheet."""

    def __init__(self, heads: Mapping[tuple[int, int], Fields]) -> None:
        self._codes: dict[str, int] = {}
        self.by_head: dict[tuple[int, int], Sheet] = {}
        waiting = []  # Numbers are written all together, which is much faster.
        for key, fields in heads.items():
            sheet = self.by_head[key] = {}
            for name, field in fields.items():
                sheet[name] = self._text_codes(field)
                numbers = field.numbers if isinstance(field, Choice) else field
                if isinstance(numbers, np.ndarray):
                    waiting.append((sheet[name], numbers))
        self._write_numbers(waiting)
        self.texts = list(self._codes)

    def _code(self, text: str) -> int:
        return self._codes.setdefault(text, len(self._codes))

    def _text_codes(self, field: Field) -> Positions:
        if isinstance(field, str):
            return np.full((1, 1), self._code(field), np.intp)
        if not isinstance(field, Choice):
            return np.full(field.shape, NUMBER, np.intp)
        choices = np.atleast_2d(np.asarray(field.choices, np.intp))
        codes = np.full(len(field.texts) + 1, NUMBER, np.intp)
        for choice in sorted(set(choices.ravel().tolist()) - {NUMBER}):
            codes[choice] = self._code(field.texts[choice])
        return codes[choices]

    def _write_numbers(self, waiting: list[tuple[Positions, NDArray[Any]]]) -> None:
        wanted = [numbers[codes == NUMBER] for codes, numbers in waiting]
        distinct, which = np.unique(_rounded(np.concatenate(wanted, dtype=np.float64)), return_inverse=True)
        written = np.array([self._code(number_text(number)) for number in distinct.tolist()], np.intp)[which]
        start = 0
        for (codes, _), numbers in zip(waiting, wanted, strict=True):
            codes[codes == NUMBER] = written[start : start + len(numbers)]
            start += len(numbers)

    def fill(self, text: str, head: tuple[int, int], row: int = 0, column: int = 0) -> str:
        """The text with each field that it names looked up at this row and column. attention.js does the same."""

        def looked_up(match: re.Match[str]) -> str:
            if not match[1]:
                return "{"
            codes = self.by_head[head][match[1]]
            code = codes[min(row, codes.shape[0] - 1), min(column, codes.shape[1] - 1)]
            return self.fill(self.texts[code], head, row, column)

        return _NAMED.sub(looked_up, text)
