"""A question that keeps its answer back until the learner has committed to a guess."""

import math
import sys
from numbers import Real
from typing import Any

import numpy as np

from ..explain.inspect.footprints import is_array
from ..explain.wording import counted, kind_of
from .checking.showing import shown_if_dropped
from .checking.verdicts import Verdict


def predict(value: object, *, guess: object) -> Verdict:
    """Compare a guess with `value`, which stays hidden while the guess is still `...`.

    The value may be a tensor, an array, a shape, a number, a bool or any object that `==` can compare.
    Numbers need to be right to about three figures.

    >>> predict(2 + 2, guess=...)
    ○ No prediction yet. Replace the `...` with a number and run the cell again.
    >>> predict(2 + 2, guess=5)
    ✗ A surprise: you predicted `5`, but it is `4`. Read on to see why.
    """
    return shown_if_dropped(_judge(_plain(value), _plain(guess)), caller=sys._getframe(1))


def _judge(actual: Any, guessed: Any) -> Verdict:
    if any(item is ... for item in _leaves(guessed)):
        return Verdict("blank", f"No prediction yet. Replace the `...` with {_form(actual)} and run the cell again.")
    if _category(guessed) != _category(actual) or _leaves_differ_in_kind(actual, guessed):
        lacks_comma = isinstance(actual, tuple) and _category(guessed) is Real
        advice = " A tuple of one number needs its comma, as in `(9,)`." if lacks_comma else ""
        return Verdict(
            "blank", f"Your guess is {_form(guessed)}, but the answer is {_form(actual)}.{advice} Try again."
        )
    if _agree(actual, guessed):
        return Verdict("right", f"As you predicted, it is `{_written(actual)}`.")
    surprise = f"you predicted `{_written(guessed)}`, but it is `{_written(actual)}`"
    return Verdict("wrong", f"A surprise: {surprise}. Read on to see why.")


def _plain(value: Any) -> Any:
    """Python's own numbers and sequences, in place of tensors, arrays and shapes."""
    if is_array(value) or isinstance(value, np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        items = [_plain(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


def _category(value: object) -> type:
    if isinstance(value, list | tuple):
        return list
    return Real if isinstance(value, Real) and not isinstance(value, bool) else type(value)


def _leaves(value: object) -> list[object]:
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list | tuple) else [value]


def _leaves_differ_in_kind(actual: object, guessed: object) -> bool:
    first, second = ({_category(leaf) for leaf in _leaves(value)} for value in (actual, guessed))
    return bool(first and second and first.isdisjoint(second))


def _form(value: Any) -> str:
    """What the value looks like, without giving it away. A tuple's length may be the very question."""
    items: dict[type, str] = {Real: "number", bool: "bool", str: "string", list: "list"}
    if isinstance(value, list) and value and _category(value[0]) in items:
        return f"a list of {counted(len(value), items[_category(value[0])])}"
    forms: dict[type, str] = {Real: "a number", bool: "True or False", str: "a string"}
    return forms.get(_category(value), kind_of(value))


def _agree(actual: Any, guessed: Any) -> bool:
    if _category(actual) != _category(guessed):
        return False
    if isinstance(actual, list | tuple):
        return len(actual) == len(guessed) and all(map(_agree, actual, guessed))
    if isinstance(actual, float):
        return math.isclose(actual, guessed, rel_tol=5e-3) or (math.isnan(actual) and math.isnan(guessed))
    return bool(actual == guessed)


def _written(value: Any) -> str:
    if isinstance(value, list | tuple):
        items = ", ".join(map(_written, value[:20])) + (", ..." if len(value) > 20 else "")
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"
    return repr(float(f"{value:.6g}")) if isinstance(value, float) else repr(value)
