"""What `%%trace` and `%%diagnose` share: compiling a cell so that its lines keep their numbers."""

import ast
import contextlib
import re
import sys
from traceback import walk_stack
from typing import Any, NamedTuple

from IPython.core.error import UsageError


class Cell(NamedTuple):
    written: str
    source: str  # With IPython's own syntax turned into Python.
    filename: str
    tree: ast.Module


def parse_cell(magic: str, cell: str, shell: Any) -> Cell:
    if cell.lstrip().startswith("%%"):
        raise UsageError(f"%%{magic} cannot follow the lines of another cell magic. Remove one of the two.")
    # The magic's own line stays, as a comment, so that every line has the number that the editor gives it.
    written = f"# %%{magic}\n{cell}"
    source = shell.transform_cell(written)
    _count_cell_once(shell)
    filename = shell.compile.cache(source, _execution_count(shell), raw_code=written)
    try:
        return Cell(written, source, filename, shell.transform_ast(shell.compile.ast_parse(source, filename)))
    except SyntaxError as error:
        raise error.with_traceback(None) from None  # The error itself names the learner's line.


def _count_cell_once(shell: Any) -> None:
    """Under nbval, `lines.describe` numbers the cells by counting those compiled. One with a magic counts twice."""
    running = shell.displayhook.exec_result
    if running is None or running.info.store_history:
        return
    compiled = getattr(shell.compile, "_filename_map", {})
    callers = (frame.f_code.co_filename for frame, _ in walk_stack(sys._getframe()))
    compiled.pop(next((name for name in callers if name in compiled), None), None)


def _execution_count(shell: Any) -> int:
    """The number of the running cell. Releases of IPython differ in when they advance `shell.execution_count`."""
    return int(getattr(shell.displayhook.exec_result, "execution_count", None) or shell.execution_count)


def ends_in_semicolon(source: str, tree: ast.Module) -> bool:
    if not tree.body or tree.body[-1].end_lineno is None:
        return False
    last_line = source.split("\n")[tree.body[-1].end_lineno - 1].encode()
    return re.match(rb"\s*;", last_line[tree.body[-1].end_col_offset :]) is not None


def report_from(filename: str, error: BaseException, shell: Any) -> None:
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
