"""The `%%diagnose` cell magic."""

import ast
import importlib
import importlib.util
import keyword
import re
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.core.magic import no_var_expand
from IPython.display import display

from tensorkit import explain
from tensorkit.explain.diagnosis.report import Report

from ..cell_magics import Cell, ends_in_semicolon, parse_cell, report_from

latest_report: Report | None = None  # For `TrainingView()`.


def register_diagnose_magic() -> None:
    """Make `%%diagnose` known to the running IPython, if there is one."""
    if (shell := get_ipython()) is not None:
        shell.register_magic_function(diagnose, "cell")


@no_var_expand
def diagnose(options: str, cell: str) -> object:
    """Run the cell once, as usual, then say why its model does not learn. `--steps N` ends it after N updates.

    `%%diagnose name` also puts the report in that variable, for `TrainingView(name)`.
    """
    global latest_report
    name, steps = _name_and_steps(options)
    shell: Any = get_ipython()
    parsed = parse_cell("diagnose", cell, shell)
    _import_torch_first(parsed.tree)
    report = result = None
    try:
        with explain.diagnose(steps=steps) as report:
            result = _run(parsed, shell)
    except BaseException as error:
        report_from(parsed.filename, error, shell)
        raise
    finally:
        if report:
            latest_report = report
            shell.user_ns.update({name: report} if name else {})
            display(report)
    return None if ends_in_semicolon(parsed.source, parsed.tree) else result


def _name_and_steps(options: str) -> tuple[str, int | None]:
    options = options.partition("#")[0]
    steps = re.search(r"(?<!\S)--steps[ =]+([1-9]\d*)(?!\S)", options)
    name = (options.replace(steps[0], " ", 1) if steps else options).strip()
    if name and (not name.isidentifier() or keyword.iskeyword(name)):
        raise UsageError(
            "%%diagnose takes only a name for its report, and --steps N with N of 1 or more. "
            "Put the code on the lines under it."
        )
    return name, int(steps[1]) if steps else None


def _import_torch_first(tree: ast.Module) -> None:
    """Only a library that is loaded can be watched, and the cell may be the first to import it."""
    modules = [each.module or "" for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)]
    modules += [alias.name for each in ast.walk(tree) if isinstance(each, ast.Import) for alias in each.names]
    if "tensorkit.as_torch" in modules:
        return
    if any(each.partition(".")[0] == "torch" for each in modules) and importlib.util.find_spec("torch"):
        importlib.import_module("torch")


def _run(cell: Cell, shell: Any) -> object:
    """Gives the value of the last line, if that is an expression."""
    body = list(cell.tree.body)
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(shell.compile(ast.Module(body, []), cell.filename, "exec"), shell.user_ns)
    if isinstance(last, ast.Expr):
        return eval(shell.compile(ast.Expression(last.value), cell.filename, "eval"), shell.user_ns)
    return None
