"""The `%%trace` cell magic."""

import keyword
import re
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.core.magic import no_var_expand
from IPython.display import display

from tensorkit.explain import record
from tensorkit.explain.tracing.recorder import Recorder

from ..cell_magics import ends_in_semicolon, parse_cell, report_from
from .view import TraceView


def register_trace_magic() -> None:
    """Make `%%trace` known to the running IPython, if there is one."""
    if (shell := get_ipython()) is not None:
        shell.register_magic_function(trace, "cell")


@no_var_expand
def trace(options: str, cell: str) -> object:
    """Run the cell once, as usual, then step through it with its names, objects and storages drawn at each line.

    `%%trace --name view` also puts the picture in the variable `view`, for `view.save("slide.html")`.
    """
    name = _variable_named_in(options)
    shell: Any = get_ipython()
    written, source, filename, tree = parse_cell("trace", cell, shell)
    try:
        recorder = Recorder(tree, filename, shell.compile.flags)
    except SyntaxError as error:
        raise error.with_traceback(None) from None  # The error itself names the learner's line.
    try:
        with record():
            result = recorder.run(shell.user_ns)
    except BaseException as error:
        report_from(filename, error, shell)
        raise
    finally:
        view = TraceView(_listing(written, source), recorder.steps, recorder.opening)
        if name:
            shell.user_ns[name] = view
        display(view)
    return None if ends_in_semicolon(source, tree) else result


def _variable_named_in(options: str) -> str | None:
    given = re.fullmatch(r"(?:--name[ =]+(\S+))?", options.partition("#")[0].strip())
    if not given or (given[1] and (not given[1].isidentifier() or keyword.iskeyword(given[1]))):
        usage = "%%trace takes only --name and a variable for the picture, as in %%trace --name view."
        raise UsageError(f"{usage} Put the code on the lines under it.")
    return given[1]


def _listing(written: str, source: str) -> list[str]:
    """The lines as the learner wrote them, unless IPython joined some while translating its own syntax."""
    lines, translated = written.rstrip().split("\n"), source.rstrip().split("\n")
    return ["%%trace", *(lines if len(lines) == len(translated) else translated)[1:]]
