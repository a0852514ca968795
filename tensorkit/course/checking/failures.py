"""Showing where an answer failed: the line that raised an error, and the input that it was given."""

import inspect
import traceback
from typing import Any

from ...explain.inspect.footprints import note_on
from ...explain.inspect.values import values_text
from ...explain.wording import listed
from .faults import Fault, mode_of
from .trials import Function, ModelSnapshot, Opaque, Snapshot, Trial, describe
from .verdicts import Comparison


def blame(error: BaseException, answer: Function) -> str:
    """Report an error at the last line of the learner's own code that it passed through."""
    file = getattr(getattr(inspect.unwrap(answer), "__code__", None), "co_filename", None)
    own_frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    problem = f"{type(error).__name__}: {error}"
    if not own_frames:
        return f"Your function could not be checked.\n{problem}"
    frame = own_frames[-1]
    return f"Your code raised an error at line {frame.lineno}{f', `{frame.line}`' if frame.line else ''}.\n{problem}"


def comparison(fault: Fault, trial: Trial) -> Comparison | None:
    pair = [fault.yours, fault.target] if fault.yours and fault.target else []
    inputs = {**trial.before, **{f"called on {name}": x for name, x in fault.inputs.items()}}
    if not pair and not inputs:
        return None
    given = tuple((name, x.drawn if isinstance(x, Snapshot) else _in_brief(x)) for name, x in inputs.items())
    drawn = [*pair, *(x for x in inputs.values() if isinstance(x, Snapshot))]
    results = tuple((label, x.drawn) for label, x in zip(fault.labels, pair, strict=False))
    return Comparison(given, results, note_on(x.drawn_device for x in drawn))


def _in_brief(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_in_brief, value))})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {_in_brief(item)}' for key, item in value.items())}}}"
    if isinstance(value, ModelSnapshot):
        layers = listed([layer.partition("(")[0] for layer in value.layers])
        kind = value.kind if len(value.training) == 1 else f"{value.kind} of {layers}"
        return f"{kind}, in {mode_of(value)}"
    if isinstance(value, Opaque):
        return value.description
    return values_text(value.drawn) if isinstance(value, Snapshot) else describe(value)
