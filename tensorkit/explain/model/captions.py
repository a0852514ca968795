"""An operation, and the line that runs it, as code to show."""

from __future__ import annotations

import inspect
import linecache
import sys
from types import FrameType
from typing import Any

from ...errors.lines import place_name
from ..recording.forward.running import run_forward
from ..recording.nested import instances_in
from ..recording.places import is_learners
from ..wording import clipped
from .facts import Line, TensorFacts
from .numbers import index_text

MOST_LINES = 8
# A box says what these are given. What `view` is given can be read from the shape below it.
_WITH_ARGUMENTS = {
    "add", "sub", "mul", "div", "pow", "transpose", "permute", "movedim", "squeeze", "unsqueeze", "flatten", "chunk",
    "split", "unbind", "cat", "stack", "sum", "mean", "max", "min", "argmax", "softmax", "log_softmax", "einsum", "eq",
    "ne", "gt", "ge", "lt", "le", "masked_fill", "arange",
}  # fmt: skip


def call_text(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    if name in ("__getitem__", "__setitem__"):
        return "tensor" + caption(name, args, kwargs)
    keywords = [f"{key}={_text(each)}" for key, each in kwargs.items() if each is not None and key[0] != "_"]
    return clipped(f"{name}({', '.join([*map(_text, args), *keywords])})", 200)


def caption(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    if name in ("__getitem__", "__setitem__"):
        index = args[1] if isinstance(args[1], tuple) else (args[1],)
        inside = ", ".join(index_text(each) if isinstance(each, slice) else _text(each) for each in index)
        return f"[{clipped(inside, 22)}]" + " = …" * (name == "__setitem__")
    name = name.strip("_") if name.startswith("__") else name
    shown = [_text(each) for each in args if not any(instances_in(each, TensorFacts))]
    shown += [f"dim={_text(kwargs['dim'])}"] if kwargs.get("dim") is not None else []
    text = f"{name}({', '.join(shown)})"
    return text if shown and name.rstrip("_") in _WITH_ARGUMENTS and len(text) <= 28 else name


def _text(argument: object) -> str:
    if isinstance(argument, TensorFacts):
        return argument.name.rpartition(".")[2] if argument.name and argument.is_stored else "tensor"
    if isinstance(argument, float):
        return f"{argument:.4g}"
    if isinstance(argument, tuple | list):
        inside = ", ".join([*map(_text, argument[:6]), *["…"] * (len(argument) > 6)])
        return f"[{inside}]" if isinstance(argument, list) else f"({inside}{',' * (len(argument) == 1)})"
    if argument is None or isinstance(argument, int | str):
        return repr(argument)
    is_plain = argument is ... or type(argument).__name__ in ("dtype", "device")
    return index_text(argument) if is_plain else type(argument).__name__


def file_of_forward(module: object) -> str:
    """Where to look for the lines of a module that the learner did not write. A Sequential's would say nothing."""
    code = getattr(inspect.unwrap(getattr(module, "forward", module)), "__code__", None)  # type: ignore[arg-type]
    return code.co_filename if code and not code.co_qualname.startswith("Sequential.") else ""


def running_line(file: str) -> Line | None:
    """The innermost line of the forward pass that is the learner's, or is in this file."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not run_forward.__code__:
        if frame.f_code.co_filename == file or is_learners(frame.f_code.co_filename):
            return line_at(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return None


def first_line(function: Any) -> Line | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return line_at(code.co_filename, code.co_firstlineno) if code else None


def line_at(file: str, number: int) -> Line:
    """With the next few lines too, while it has a bracket open."""
    code = linecache.getline(file, number).strip()
    for following in range(number + 1, number + MOST_LINES):
        if sum(map(code.count, "([")) > sum(map(code.count, ")]")):
            code += " " * code.endswith(",") + linecache.getline(file, following).strip()
    return Line(place_name(file, number), code)
