"""An IPython extension that makes JupyterLite's kernel behave as an ordinary one does."""

import functools
import importlib
import inspect
import shlex
import sys
import time
from pathlib import Path
from typing import Any

from .missing import CannotRunHere, StandIns, reason_for, said, say

NAP = 0.1  # Seconds.


def load_ipython_extension(shell: Any) -> None:
    _listen_for_interrupts(shell)
    _explain_what_cannot_run(shell)
    shell.Completer.use_jedi = False  # The site leaves it out.
    shell.system = shell.getoutput = lambda command, **_: _run_command(shell.var_expand(command, depth=1))


def _listen_for_interrupts(shell: Any) -> None:
    script = Path(__file__).with_name("interrupts.js").read_text(encoding="utf-8")
    buffer = importlib.import_module("pyodide.code").run_js(script)
    importlib.import_module("pyodide_js").setInterruptBuffer(buffer)

    def before_cell(_: object) -> None:
        buffer.watch(*shell.kernel.get_parent()["metadata"].get("interrupts", ()))

    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", lambda _: buffer.watch())
    _make_sleep_interruptible()


def _make_sleep_interruptible() -> None:
    """Pyodide's `sleep` waits in its event loop, where an interrupt is lost, and the cell then never wakes."""
    plain_sleep = inspect.unwrap(time.sleep)
    check_interrupt = importlib.import_module("pyodide_js").checkInterrupt

    @functools.wraps(plain_sleep)
    def sleep(seconds: float, /) -> None:
        end = time.monotonic() + seconds
        plain_sleep(min(seconds, NAP))
        while (left := end - time.monotonic()) > 0:
            check_interrupt()
            plain_sleep(min(left, NAP))

    time.sleep = sleep  # type: ignore[assignment]


def _explain_what_cannot_run(shell: Any) -> None:
    """Such a cell ends with a note and no error, so Run All goes on."""
    show_traceback = shell._showtraceback

    def show(kind: type[BaseException], error: BaseException, lines: list[str]) -> None:
        if reason := reason_for(error):
            say(f"{reason} The rest of this cell was skipped.")
        else:
            show_traceback(getattr(kind, "__name__", kind), error, lines)  # JupyterLite would give "<class '...'>".

    shell._showtraceback = show
    shell.events.register("pre_run_cell", lambda _: said.clear())
    sys.meta_path.append(StandIns())


def _run_command(command: str) -> None:
    """A `!` line. A tab has no other programs, but tensorkit's commands for a learner's files work."""
    words = shlex.split(command)
    if words[:2] not in (["tensorkit", "reset"], ["tensorkit", "export"], ["tensorkit", "restore"]):
        advice = " To install a package, use %pip." if words[:2] == ["pip", "install"] else ""
        raise CannotRunHere(f"A browser has no shell, so `{command}` was not run.{advice}")
    try:
        importlib.import_module("tensorkit.commands").main(words[1:])
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr)
