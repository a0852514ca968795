"""Mistakes that a beginner can make in any exercise, and that the verdict alone would not point to."""

import ast
import inspect
import linecache
import re

from ...explain.wording import listed
from .trials import Function


def unused_arguments(answer: Function, solution: Function) -> list[str]:
    """Advice for an answer that ignores an argument, as one does that reads a variable of the notebook by mistake."""
    if all(_arguments(answer).values()):
        return []
    pairs = zip(_arguments(answer).items(), _arguments(solution).values(), strict=False)
    names = [f"`{name}`" for (name, is_used), is_needed in pairs if is_needed and not is_used]
    if not names:
        return []
    return [f"Your function never uses its {'argument' if len(names) == 1 else 'arguments'} {listed(names)}."]


def uncalled_method(error: BaseException) -> list[str]:
    """Advice for an error that comes of writing `x.mean` for `x.mean()`."""
    if not re.search(r"'(function|method|builtin_function_or_method)'( object| and|$)", str(error)):
        return []
    return ["Is a `()` missing, on this line or an earlier one? A method runs only when it is called."]


def _arguments(function: Function) -> dict[str, bool]:
    """Each named argument, in order, and whether the body mentions it. Without the source, nothing is known."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return {}
    code = function.__code__
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    except SyntaxError:
        return {}
    names = code.co_varnames[: code.co_argcount]
    # One line can hold several lambdas, so a name counts if any of them mentions it.
    definitions = [node for node in ast.walk(tree) if _could_define(node, code.co_firstlineno, names)]
    mentioned = {node.id for each in definitions for node in ast.walk(each) if isinstance(node, ast.Name)}
    return {name: name in mentioned for name in names} if definitions else {}


def _could_define(node: ast.AST, first_line: int, names: tuple[str, ...]) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    begins = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return begins == first_line and tuple(x.arg for x in [*node.args.posonlyargs, *node.args.args]) == names
