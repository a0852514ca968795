"""Showing a verdict that a notebook would drop, because its call is not the cell's last line."""

import ast
import inspect
import linecache
import sys
from types import FrameType

from .verdicts import Verdict


def shown_if_dropped(verdict: Verdict, caller: FrameType) -> Verdict:
    """Otherwise the learner would see nothing, and no result would be saved for `tensorkit report` to count."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell and caller.f_globals is shell.user_global_ns and _is_dropped(caller, shell.ast_node_interactivity):
        sys.modules["IPython.display"].display(verdict)
    return verdict


def _is_dropped(caller: FrameType, interactivity: str) -> bool:
    """Whether the running call is a statement by itself, and not one whose value IPython shows."""
    try:
        cell = ast.parse("".join(linecache.getlines(caller.f_code.co_filename)))
    except SyntaxError:
        return False
    call = inspect.getframeinfo(caller, context=0).positions
    shown = cell.body if interactivity == "all" else cell.body[-1:]
    return call is not None and any(
        (node.value.end_lineno, node.value.end_col_offset) == (call.end_lineno, call.end_col_offset)
        for node in ast.walk(cell)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and node not in shown
    )
