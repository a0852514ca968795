"""What a step has to say about the functions that it called."""

import ast

from ..wording import counted, kind_of
from .call_variables import is_short_number
from .hooks import Statement
from .reasons import code
from .steps import Step, all_inside, where_it_raised


def about_inner_steps(step: Step, has_missed_calls: bool) -> str:
    """What someone who steps over the calls would otherwise miss."""
    inside = list(all_inside(step.inner))
    sentences = []
    if writes := [each for each in inside if _is_the_write_itself(each)]:
        # Those that reached the caller's memory come first.
        first = min(writes, key=lambda each: set(each._written).isdisjoint(step._written))
        others = {(each.function, each.line) for each in writes} - {(first.function, first.line)}
        more = f" So did {counted(len(others), 'other line')}." if others else ""
        sentences.append(f"{_place(first)} wrote in place{_quoted(first)}.{more}")
    if lost := [each for each in inside if each.is_lost]:
        sentences.append(f"{_place(lost[0])} made a write that is lost{_quoted(lost[0])}.")
    if (origin := where_it_raised(step)) is not step:
        sentences.append(f"The exception came from line {origin.line}, in {origin.function}.")
    if has_missed_calls:
        sentences.append("Some of its calls were not recorded, to keep the trace short.")
    return " ".join(sentences)


def _is_the_write_itself(step: Step) -> bool:
    deeper = {buffer for each in step.inner for buffer in each._written}
    return not step.is_lost and not deeper.issuperset(step._written)


def _place(step: Step) -> str:
    return f"Inside {step.function}, {'the loop at ' if step.skipped else ''}line {step.line}"


def _quoted(step: Step) -> str:
    return f": {step._code}" if step._code and not step.skipped else ""


def about_handing_back(statement: Statement, value: object) -> str:
    """Such as "returns y" or "yields 3"."""
    assert isinstance(statement.node, ast.Return)
    expression, part = statement.node.value, statement.parts[0]
    if isinstance(part, ast.YieldFrom):
        return f"pauses, and yields the values of {code(part.value)}"
    verb = "pauses, and yields" if isinstance(part, ast.Yield) else "returns"
    if is_short_number(value):
        return f"{verb} {value}"
    if isinstance(expression, ast.Name):
        return f"{verb} {expression.id}"
    return f"{verb} {kind_of(value)}"
