"""A widget that is given the wrong kind of thing says which widget wants it."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tensorkit.explain.diagnosis.report import Report
from tensorkit.explain.inspect.footprints import is_array
from tensorkit.explain.inspect.naming import is_module
from tensorkit.explain.wording import kind_of


class Use(NamedTuple):
    example: str
    kinds: str  # Those of ADVICE that it takes.
    subjects: int | None = 1  # How many of its first arguments are things to draw. None is all, and keywords too.


USES = {
    "AttentionView": Use("AttentionView(weights) or AttentionView(model, x)", "tensor module function"),
    "BroadcastView": Use("BroadcastView(a, b)", "tensor", 2),
    "DeviceView": Use("DeviceView(x, model)", "tensor module optimizer", None),
    "GraphView": Use("GraphView(loss)", "tensor"),
    "MemoryTimeline": Use("`with MemoryTimeline() as view:`", "timeline"),
    "MemoryView": Use("MemoryView(x, x[0])", "tensor module", None),
    "ModelView": Use("ModelView(model, x), without calling the model", "module function"),
    "OperationView": Use("OperationView(function, x), without calling it", "module function"),
    "PromotionView": Use('PromotionView("add", a, b)', "tensor", 3),
    "StrideExplorer": Use("StrideExplorer(x)", "tensor"),
    "TrainingView": Use("TrainingView(report)", "report"),
}

ADVICE = {
    "tensor": "MemoryView(x) draws a tensor's values and memory, and GraphView(x) its computational graph.",
    "module": "ModelView(model, x) draws a module's forward pass, and MemoryView(model) its parameters.",
    "function": "OperationView(function, x) draws what a function does to each element, and %%trace steps through it.",
    "optimizer": "TrainingView draws its updates, from the report of `with explain.diagnose() as report:`.",
    "report": "TrainingView(report) draws the training run of a report.",
    "timeline": "A timeline is a picture itself, and MemoryTimeline(a, b) compares two.",
}


def refuse_what_another_wants(widget: str, args: Sequence[object], keywords: Mapping[str, object]) -> None:
    """Anything that no widget wants is left to the widget's own checks."""
    if (use := USES.get(widget)) is None:
        return
    for value in args[: use.subjects] if use.subjects else [*args, *keywords.values()]:
        kind = _kind(value)
        if kind and kind not in use.kinds.split():
            given = kind_of(value) if kind == "tensor" else f"{'an' if kind == 'optimizer' else 'a'} {kind}"
            raise TypeError(f"{widget} cannot draw {given}: it is used as in {use.example}. {ADVICE[kind]}")


def _kind(value: object) -> str | None:
    classes = {each.__name__ for each in type(value).__mro__}
    tests = {
        "tensor": is_array(value),
        "module": is_module(value),
        "function": inspect.isroutine(value) or isinstance(value, functools.partial),
        "optimizer": "Optimizer" in classes,
        "report": isinstance(value, Report),
        "timeline": "MemoryTimeline" in classes,
    }
    return next((kind for kind, is_one in tests.items() if is_one), None)
