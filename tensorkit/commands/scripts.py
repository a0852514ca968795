"""Running a learner's script as `python SCRIPT ARGS` would."""

import json
import linecache
import runpy
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

_RECORDING = str(Path(__file__).parents[1] / "explain" / "recording")  # A diagnosis puts its own frames in between.


def why_not_a_script(script: str, advice_for_a_notebook: str) -> str:
    path = Path(script)
    if path.is_dir():
        return f"{script} is a folder. Name the script in it."
    if not path.is_file():
        return f"there is no file {script}."
    return f"that is a notebook. {advice_for_a_notebook}" if _is_a_notebook(path) else ""


def _is_a_notebook(path: Path) -> bool:
    """One that was only renamed may even be valid Python, and would do nothing."""
    if path.suffix.lower() == ".ipynb":
        return True
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(content, dict) and "cells" in content


def execute(script: str, arguments: Sequence[str]) -> None:
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(Path(script).resolve().parent))
    linecache.getlines(script)  # Its path may lead nowhere once it has changed the working folder.
    runpy.run_path(script, run_name="__main__")


def print_traceback(error: BaseException, script: str) -> None:
    start = error.__traceback__
    while start and start.tb_frame.f_code.co_filename != script:  # The frames above the script are only ours.
        start = start.tb_next
    described = traceback.TracebackException(type(error), error, start)
    described.stack[:] = [each for each in described.stack if not each.filename.startswith(_RECORDING)]
    print(*described.format(), sep="", end="", file=sys.stderr)
