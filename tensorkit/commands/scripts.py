"""Running a learner's script as `python SCRIPT ARGS` would."""

import runpy
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

_RECORDING = str(Path(__file__).parents[1] / "explain" / "recording")  # A diagnosis puts its own frames in between.


def why_not_a_script(script: str, advice_for_a_notebook: str) -> str:
    if not Path(script).is_file():
        return f"there is no file {script}."
    return f"that is a notebook. {advice_for_a_notebook}" if script.endswith(".ipynb") else ""


def execute(script: str, arguments: Sequence[str]) -> None:
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(Path(script).resolve().parent))
    runpy.run_path(script, run_name="__main__")


def print_traceback(error: BaseException, script: str) -> None:
    start = error.__traceback__
    while start and start.tb_frame.f_code.co_filename != script:  # The frames above the script are only ours.
        start = start.tb_next
    described = traceback.TracebackException(type(error), error, start)
    described.stack[:] = [each for each in described.stack if not each.filename.startswith(_RECORDING)]
    print(*described.format(), sep="", end="", file=sys.stderr)
