"""Telling an answer that is not written yet from a wrong one.

This goes by what a function does. Its source may be unavailable, and its bytecode changes with each release of Python.
"""

import inspect
from collections.abc import Iterable

from .line_limit import LineLimit, Stopped
from .trials import Function, Outcome, Trial


def is_blank(answer: Function, outcomes: Iterable[Outcome]) -> bool:
    """Whether it does no more than `...`, `pass` or `return ...`. For a class, that goes for each of its methods."""
    if isinstance(answer, type):
        methods = [method for method in map(inspect.unwrap, vars(answer).values()) if _is_written_in(answer, method)]
        return bool(methods) and all(map(_does_nothing, methods))
    # A blank with the wrong number of arguments raises TypeError.
    gave_nothing = (_is_nothing(x.result) if isinstance(x, Trial) else isinstance(x, TypeError) for x in outcomes)
    return all(gave_nothing) and _does_nothing(inspect.unwrap(answer))


def _is_written_in(cls: type, method: object) -> bool:
    """Python adds functions of its own to a class, with names such as `__annotate_func__`."""
    return inspect.isfunction(method) and vars(cls).get(method.__name__) is not None


def _does_nothing(function: Function) -> bool:
    """It names nothing outside itself, and takes arguments on which any arithmetic, indexing or call would fail."""
    if not inspect.isfunction(function):
        return False
    code = function.__code__
    if code.co_names or code.co_freevars:
        return False
    try:
        with LineLimit(function, most=100, is_patient=False):
            return _is_nothing(function(*(object() for _ in range(code.co_argcount))))
    except (Exception, Stopped):
        return False


def _is_nothing(result: object) -> bool:
    return result is None or result is ...
