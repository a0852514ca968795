"""Slips that a beginner can make in any exercise, and that the verdict alone would not point to."""

import dis
import inspect
import re

from ..explain.wording import listed
from .trials import Function


def unused_arguments(answer: Function, solution: Function) -> list[str]:
    """Advice for an answer that ignores an argument, as one does that reads a variable of the notebook by mistake."""
    pairs = zip(_arguments(answer).items(), _arguments(solution).values(), strict=False)
    names = [f"`{name}`" for (name, is_used), is_needed in pairs if is_needed and not is_used]
    if not names:
        return []
    return [f"Your function never uses its {'argument' if len(names) == 1 else 'arguments'} {listed(names)}."]


def uncalled_method(error: Exception) -> list[str]:
    """Advice for an error that comes of writing `x.mean` for `x.mean()`."""
    if not re.search(r"'(function|method|builtin_function_or_method)'( object| and|$)", str(error)):
        return []
    return ["Is a `()` missing, on this line or an earlier one? A method runs only when it is called."]


def _arguments(function: Function) -> dict[str, bool]:
    """Each named argument, in order, and whether the body mentions it."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return {}
    code = function.__code__
    mentioned = set(code.co_cellvars)
    for step in dis.get_instructions(code):
        if "FAST" in step.opname:  # From Python 3.13, one step can handle two variables.
            mentioned.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return {name: name in mentioned for name in code.co_varnames[: code.co_argcount]}
