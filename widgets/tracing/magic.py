"""The `%%trace` cell magic."""

import ast
import contextlib
import re
import sys
from traceback import walk_stack
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.core.magic import no_var_expand
from IPython.display import display

from tensorkit.explain import record
from tensorkit.explain.tracing.recorder import Recorder

from .view import TraceView


def register_trace_magic() -> None:
    """Make `%%trace` known to the running IPython, if there is one."""
    if (shell := get_ipython()) is not None:
        shell.register_magic_function(trace, "cell")


@no_var_expand
def trace(options: str, cell: str) -> object:
    """Run the cell once, as usual, then step through it with its names, objects and storages drawn at each line."""
    if options.partition("#")[0].strip():
        raise UsageError("%%trace takes no options. Put the code on the lines under it.")
    if cell.lstrip().startswith("%%"):
        raise UsageError("%%trace cannot follow the lines of another cell magic. Remove one of the two.")
    shell: Any = get_ipython()
    # The magic's own line stays, as a comment, so that every line has the number that the editor gives it.
    written = f"# %%trace\n{cell}"
    source = shell.transform_cell(written)
    _count_cell_once(shell)
    filename = shell.compile.cache(source, _execution_count(shell), raw_code=written)
    try:
        tree = shell.transform_ast(shell.compile.ast_parse(source, filename))
        recorder = Recorder(tree, filename, shell.compile.flags)
    except SyntaxError as error:
        raise error.with_traceback(None) from None  # The error itself names the learner's line.
    try:
        with record():
            result = recorder.run(shell.user_ns)
    except BaseException as error:
        _report_from(filename, error, shell)
        raise
    finally:
        display(TraceView(_listing(written, source), recorder.steps, recorder.opening))
    return None if _ends_in_semicolon(source, tree) else result


def _count_cell_once(shell: Any) -> None:
    """Under nbval, `lines.describe` numbers the cells by counting those compiled, and a traced one compiles twice."""
    running = shell.displayhook.exec_result
    if running is None or running.info.store_history:
        return
    compiled = getattr(shell.compile, "_filename_map", {})
    callers = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
    compiled.pop(next((name for name in callers if name in compiled), None), None)


def _execution_count(shell: Any) -> int:
    """The number of the running cell. Releases of IPython differ in when they advance `shell.execution_count`."""
    return int(getattr(shell.displayhook.exec_result, "execution_count", None) or shell.execution_count)


def _listing(written: str, source: str) -> list[str]:
    """The lines as the learner wrote them, unless IPython joined some while translating its own syntax."""
    lines, translated = written.rstrip().split("\n"), source.rstrip().split("\n")
    return ["%%trace", *(lines if len(lines) == len(translated) else translated)[1:]]


def _ends_in_semicolon(source: str, tree: ast.Module) -> bool:
    if not tree.body or tree.body[-1].end_lineno is None:
        return False
    last_line = source.split("\n")[tree.body[-1].end_lineno - 1].encode()
    return re.match(rb"\s*;", last_line[tree.body[-1].end_col_offset :]) is not None


def _report_from(filename: str, error: BaseException, shell: Any) -> None:
    """Have IPython begin the traceback in the learner's cell, as it would without the magic."""
    traceback = error.__traceback__
    while traceback and traceback.tb_frame.f_code.co_filename != filename:
        traceback = traceback.tb_next
    if traceback is None:
        return
    report = shell.InteractiveTB.structured_traceback(type(error), error, traceback, tb_offset=0)
    with contextlib.suppress(AttributeError):  # A frozen exception takes no attribute, and gets the longer traceback.
        if not hasattr(error, "_render_traceback_"):
            error._render_traceback_ = report.copy  # type: ignore[attr-defined]
