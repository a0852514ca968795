"""The facts of a promotion picture: one operation, tried on its first few elements in each release and in NumPy."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...core.dtypes import Kind, dtype
from ..inspect.operands import Numbers, pick
from ..inspect.values import short_text, unravel
from .promotions import SYMBOLS, Mixture, converted
from .rules import RECORDED, Operand, Release, divides_through_reciprocal, release_name

MOST_VALUES = 4


@dataclass(frozen=True)
class Answer:
    """A dtype and values or, with no values, what happened instead."""

    title: str
    values: str = ""

    def __str__(self) -> str:
        return f"{self.title} {self.values}".strip()


@dataclass(frozen=True)
class Trial:
    release: Release
    answer: Answer
    reason: str
    working: dtype | None = None  # What both operands are converted to.
    conversion: str = ""  # The operation, once both operands have that dtype.


@dataclass(frozen=True)
class History:
    template: str  # The operation as code, with a {} for each operand.
    operands: tuple[Operand, Operand]
    values: tuple[str, str]
    trials: tuple[Trial, ...]
    numpy: Answer
    left_out: str

    def eras(self) -> list[list[Trial]]:
        """The runs of releases that gave the same answer."""
        return [list(run) for _, run in groupby(self.trials, lambda trial: trial.answer)]


def era_name(era: list[Trial]) -> str:
    return " to ".join(dict.fromkeys(release_name(trial.release) for trial in (era[0], era[-1])))


def describe_history(mixture: Mixture, also: Release) -> History:
    """Try the mixture in every recorded release, and in `also`."""
    count = math.prod(mixture.shape)
    indices = [unravel(position, mixture.shape) for position in range(min(count, MOST_VALUES))]
    x, y = (
        pick(np.broadcast_to(each, mixture.shape), indices) if each.ndim else np.asarray(each)
        for each in mixture.values
    )

    def shown(numbers: Numbers) -> str:
        if not numbers.ndim:
            return short_text(numbers[()])
        return f"[{', '.join([*map(short_text, numbers), *['…'] * (count > MOST_VALUES)])}]"

    def answer(numbers: Numbers | None, otherwise: str) -> Answer:
        return Answer(otherwise) if numbers is None else Answer(numbers.dtype.name, shown(numbers))

    def trial(release: Release) -> Trial:
        if not mixture.is_known(release):
            return Trial(release, Answer("not recorded"), "What this release did with bfloat16 was not recorded.")
        (numbers, reason), working = mixture.outcome(release, x, y), mixture.ruling(release).working
        if numbers is None or working is None:
            return Trial(release, Answer("raises"), reason)
        conversion = ""
        if working.is_floating_point or not divides_through_reciprocal(mixture.op, mixture.operands[0]):
            after = converted(x, working), converted(y, working)
            conversion = f"{shown(after[0])} {SYMBOLS[mixture.op]} {shown(after[1])}"
            for old, new in zip((x, y), after, strict=True):
                if working._kind is Kind.INTEGER and old.dtype.kind in "iu" and (old != new).any():
                    reason += f" {shown(old)} does not fit in {working._name}, and wraps around to {shown(new)}."
        return Trial(release, answer(numbers, ""), reason, working, conversion)

    left_out = f"Only the first {MOST_VALUES} of {count:,} elements were tried." if count > MOST_VALUES else ""
    trials = tuple(map(trial, sorted({*RECORDED, also})))
    values = shown(x), shown(y)
    out = mixture.target._name if mixture.target and mixture.op == "add" else None
    template = f"add({{}}, {{}}, out=a tensor of {out})" if out else f"{{}} {SYMBOLS[mixture.op]} {{}}"
    return History(template, mixture.operands, values, trials, answer(*mixture.in_numpy(x, y)), left_out)
