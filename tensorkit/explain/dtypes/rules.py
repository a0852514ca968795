"""How each release of PyTorch chose a dtype, on the CPU.

In every release one dtype is chosen, both operands are converted to it, and then the operation is done.
Up to 1.2 rank (the "priority" of PyTorch's manual) chose it. Since 1.3 kind comes first, and rank only settles a tie.
The rules were fitted to results recorded from real releases, and a test holds them to that record.
"""

import re
from dataclasses import dataclass, replace
from typing import TypeAlias

from ...core.dtypes import Kind, bfloat16, bool_, dtype, float16, uint8
from ...data_types.promotion import promote_types

NUMBER, ZERO_DIM, WITH_DIMS = range(3)  # An operand's priority, within its kind of dtype.

Release: TypeAlias = tuple[int, int]

LATEST = (2, 13)
RECORDED = (*((1, minor) for minor in range(14)), LATEST)
KINDS = ("bool", "integer", "float")
RANKS = ("a Python number", "a 0-d tensor", "a tensor with dimensions")


@dataclass(frozen=True)
class Operand:
    """All that the rules ask about an operand. They never look at its values."""

    rank: int
    dtype: dtype

    @property
    def kind(self) -> Kind:
        return self.dtype._kind


@dataclass(frozen=True)
class Ruling:
    """The dtype that the work is done in and the dtype of the result, or None for both where the release raised."""

    working: dtype | None
    result: dtype | None
    reason: str

    def then(self, sentence: str, working: dtype | None = None, result: dtype | None = None) -> "Ruling":
        """This ruling with one more sentence, and with any dtype that the sentence changes."""
        return Ruling(working or self.working, result or working or self.result, f"{self.reason} {sentence}")


def parse_release(given: object) -> Release:
    if not isinstance(given, str):
        raise TypeError(f'A release is text, such as "1.2", because as a number 1.10 would be 1.1. Got {given!r}.')
    found = re.fullmatch(r"([12])\.(1[0-3]|\d)(\.\d+)?(\+\w+)?", given)
    if not found:
        raise ValueError(f'The known releases are "1.0" to "1.13" and "2.0" to "2.13", and {given!r} is not one.')
    return int(found[1]), int(found[2])


def release_name(release: Release) -> str:
    return "{}.{}".format(*release)


def is_known(release: Release, *dtypes: dtype | None) -> bool:
    """The record has no bfloat16, so only today's rules for it are known."""
    return release == LATEST or bfloat16 not in dtypes


def rule(op: str, a: Operand, b: Operand, release: Release, default: dtype, target: dtype | None = None) -> Ruling:
    """What `a op b` gives. `target` is the dtype that it is written into, by `add_` or `out=`."""
    if release < (1, 1) and (target is bool_ or any(each.rank and each.dtype is bool_ for each in (a, b))):
        return _raises("There were no bool tensors before 1.1.")
    if divides_through_reciprocal(op, a) and b.kind < Kind.FLOAT and release < (1, 7):
        reason = "Up to 1.6, a number divided by a tensor kept the tensor's dtype, and any fraction was dropped."
        return Ruling(b.dtype, b.dtype, reason)
    ruling = _rank_first(op, a, b) if release < (1, 3) else _kind_first(a, b)
    if ruling.working and target:
        ruling = _written_into(target, ruling, ruling.working, a, b, release)
    if ruling.working and op == "div" and ruling.working._kind < Kind.FLOAT:
        ruling = _whole_division(ruling, release, default)
    if ruling.working and (gap := _not_offered(op, a, b, ruling.working, release)):
        return _raises(gap)
    if ruling.working and op == "lt":
        mask = bool_ if release >= (1, 2) else uint8
        return ruling.then(f"The comparison is made in {ruling.working._name} and gives {mask._name}.", result=mask)
    return ruling


def divides_through_reciprocal(op: str, a: Operand) -> bool:
    """`2 / t` is worked out as `t.reciprocal() * 2`."""
    return op == "div" and a.rank == NUMBER


def _raises(reason: str) -> Ruling:
    return Ruling(None, None, reason)


def _chooses(chosen: dtype, reason: str) -> Ruling:
    return Ruling(chosen, chosen, reason)


def _by_rank(a: Operand, b: Operand) -> dtype:
    return promote_types(a.dtype, b.dtype) if a.rank == b.rank else max(a, b, key=lambda each: each.rank).dtype


def _rank_first(op: str, a: Operand, b: Operand) -> Ruling:
    chosen = _by_rank(a, b)
    low, high = sorted((a, b), key=lambda each: each.rank)
    if a.dtype is b.dtype and low.rank != NUMBER:
        return _chooses(chosen, f"Both are {chosen._name}, so nothing is converted.")
    if low.rank > ZERO_DIM:
        return _raises("Up to 1.2, two tensors with dimensions had to have the same dtype.")
    if op == "lt" and low.rank == ZERO_DIM:
        return _raises("Up to 1.2, two tensors had to have the same dtype to be compared.")
    if a.rank == b.rank:
        return _chooses(chosen, f"Up to 1.2, two 0-d tensors gave the dtype that is wide enough: {chosen._name}.")
    ruling = _chooses(chosen, f"Up to 1.2, priority decided: {_outranks(high, low)}, so both became {chosen._name}.")
    return ruling.then("The float lost its fraction first.") if low.kind == Kind.FLOAT > high.kind > 0 else ruling


def _kind_first(a: Operand, b: Operand) -> Ruling:
    low, high = sorted((a, b), key=lambda each: (each.kind, each.rank))
    if low.kind != high.kind:
        ruling = _chooses(high.dtype, f"Kind decides: {KINDS[high.kind]} is above {KINDS[low.kind]}.")
        if high.rank == NUMBER:
            return ruling.then(
                f"A Python {'float' if high.kind == Kind.FLOAT else 'int'} counts as {high.dtype._name}."
            )
        return ruling.then(f"So the {high.dtype._name} tensor gives the dtype, whatever the other's size.")
    chosen = _by_rank(a, b)
    if low.rank != high.rank:
        reason = f"The kinds are equal, so priority decides: {_outranks(high, low)}, and gives {chosen._name}."
    elif a.dtype is b.dtype:
        reason = f"Both are {chosen._name}."
    else:
        reason = f"Kinds and priorities are equal, so the dtype is one that is wide enough for both: {chosen._name}."
    return _chooses(chosen, reason)


def _outranks(high: Operand, low: Operand) -> str:
    return f"{RANKS[high.rank]} wins over {RANKS[low.rank]}"


def _written_into(target: dtype, ruling: Ruling, chosen: dtype, a: Operand, b: Operand, release: Release) -> Ruling:
    if release < (1, 3):
        if target is chosen:
            return ruling
        if a.rank == b.rank == ZERO_DIM and promote_types(target, chosen) is target:
            return ruling.then(f"The target is wider still, so the sum was done in {target._name}.", target)
        return _raises(f"Up to 1.2, a result of {chosen._name} could not be written into {target._name}.")
    if target._kind < chosen._kind:
        return _raises(f"{ruling.reason} The target is {target._name}, and a write cannot go down to a lower kind.")
    if release < (1, 6) and (working := promote_types(target, _by_rank(a, b))) is not chosen:
        ruling = ruling.then(f"In 1.3 to 1.5 the target took part, so the sum was done in {working._name}.", working)
    return replace(ruling, result=target, reason=f"{ruling.reason} The target stays {target._name}.")


def _whole_division(ruling: Ruling, release: Release, default: dtype) -> Ruling:
    if release >= (1, 7):
        return ruling.then(f"But / is true division, so it moves on to {default._name}.", default)
    if ruling.working is bool_:
        return _raises("Before 1.7, bool could not be divided.")
    if release == (1, 6):
        return _raises("1.6 refused / between integers, as a warning that its meaning was about to change.")
    return ruling.then("Up to 1.5, / between integers dropped the fraction.")


def _not_offered(op: str, a: Operand, b: Operand, working: dtype, release: Release) -> str | None:
    """Why the release could not do this operation in this dtype, if it could not."""
    bools = [each for each in (a, b) if each.dtype is bool_ and (each.rank or release > (1, 2))]
    if op == "sub" and bools and release >= (1, 2):
        return "Since 1.2, - refuses a bool operand. To invert a mask, write ~mask."
    if op == "add" and release == (1, 1) and a.rank and a.dtype in (bool_, float16):
        return f"In 1.1 alone, + failed whenever the tensor on its left was {a.dtype._name}."
    if working is float16 and release < (1, 6):
        return "The work would be done in float16, which the CPU could not do before 1.6."
    if working is float16 and release == (1, 6) and op == "lt" and a.rank:
        return "The comparison would be made in float16, and the CPU had no < for that before 1.7."
    if working is bool_ and op != "lt" and release < (1, 2):
        return "The work would be done in bool, which had no arithmetic before 1.2."
    return None
