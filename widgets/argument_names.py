"""The learner's own words for the arguments of a widget, so that `BroadcastView(pred, y)` speaks of pred and y."""

import ast
import inspect
import linecache
from collections.abc import Mapping, Sequence
from types import FrameType

from tensorkit.explain.inspect.footprints import is_array
from tensorkit.explain.inspect.naming import is_module

LONGEST_EXPRESSION = 14
LONGEST_TITLE = 30

LONGEST_LABEL = 48


def argument_names(caller: FrameType, widget: str, arguments: Mapping[str, object]) -> dict[str, str | None]:
    """For each parameter, in order: the short expression that was passed, or a variable that holds it, or None."""
    call = _call_in_progress(caller, widget)
    written = dict(zip(arguments, call.args, strict=False)) if call else {}
    written |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg} if call else {}
    return {name: _as_name(written.get(name)) or _variable_for(value, caller) for name, value in arguments.items()}


def titles_of(caller: FrameType, widget: str, things: Sequence[object], noun: str) -> list[str]:
    """A different title for each thing that a widget compares: the code that was passed, or else such as "run 2"."""
    call = _call_in_progress(caller, widget)
    written = [ast.unparse(each) for each in call.args] if call else []
    if len(written) != len(things):
        variables = {id(each): name for name, each in caller.f_globals.items() if not name.startswith("_")}
        written = [variables.get(id(each), "") for each in things]
    is_usable = [0 < len(code) <= LONGEST_TITLE and written.count(code) == 1 for code in written]
    return [code if is_usable[place] else f"{noun} {place + 1}" for place, code in enumerate(written)]


def all_named(
    caller: FrameType, widget: str, unnamed: Sequence[object], named: Mapping[str, object]
) -> dict[str, object]:
    """For a widget that takes any number of objects: each under its keyword, or else the code that was passed."""
    call = _call_in_progress(caller, widget) if unnamed else None
    written = call.args if call and len(call.args) == len(unnamed) else [None] * len(unnamed)
    objects: dict[str, object] = {}
    for position, (node, value) in enumerate(zip(written, unnamed, strict=True), 1):
        name = _as_label(node) or _variable_for(value, caller) or f"argument {position}"
        objects[f"{name} (argument {position})" if name in objects or name in named else name] = value
    return {**objects, **named}


def _as_label(node: ast.expr | None) -> str | None:
    if node is None or isinstance(node, ast.Name):
        return node.id if node else None
    code = ast.unparse(node)
    # An index will follow it, as in (x + 1)[0].
    code = code if isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.List) else f"({code})"
    return code if len(code) <= LONGEST_LABEL and not isinstance(node, ast.Constant) else None


def operand_names(first: str | None, second: str | None) -> tuple[str, str]:
    """Two operands' names, with stand-ins that cannot be mistaken for the other one."""
    a, b = ("left", "right") if first == "b" or second == "a" else ("a", "b")
    return first or a, second or b


def number_name(value: object) -> str | None:
    """A Python number as it would be written in a formula, where `-2 ** x` is not `(-2) ** x`."""
    if type(value) not in (bool, int, float):
        return None
    return f"({value})" if repr(value).startswith("-") else repr(value)


def _call_in_progress(caller: FrameType, widget: str) -> ast.Call | None:
    at = inspect.getframeinfo(caller, context=0).positions
    if at is None or at.lineno is None:
        return None
    lines = [line.encode() for line in linecache.getlines(caller.f_code.co_filename)[at.lineno - 1 : at.end_lineno]]
    try:
        lines[-1] = lines[-1][: at.end_col_offset]
        call = ast.parse(b"".join(lines)[at.col_offset :], mode="eval").body
    except (IndexError, SyntaxError, ValueError):  # There is no source, or it has changed.
        return None
    is_ours = isinstance(call, ast.Call) and ast.unparse(call.func).endswith(widget)
    return (
        call if isinstance(call, ast.Call) and is_ours and "*" not in [ast.unparse(a)[0] for a in call.args] else None
    )


def _as_name(node: ast.expr | None) -> str | None:
    if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
        return None
    code = ast.unparse(node)
    is_brief = len(code) <= LONGEST_EXPRESSION and not code.startswith(("torch.", "np."))
    return code if is_brief or isinstance(node, ast.Name) else None


def _variable_for(value: object, caller: FrameType) -> str | None:
    # Not f_locals: in a function, that leaves behind a copy which keeps deleted tensors alive.
    names = (name for name, each in caller.f_globals.items() if each is value and not name.startswith("_"))
    return next(names, None) if is_array(value) or is_module(value) else None
