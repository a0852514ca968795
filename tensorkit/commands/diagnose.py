"""`tensorkit diagnose`."""

import argparse
import importlib
import importlib.util
import sys
from pathlib import Path

from ..explain import diagnose
from .scripts import execute, print_traceback, why_not_a_script

COULD_NOT_RUN = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--library", choices=("tensorkit", "torch"), help="what `import torch` gives (default: PyTorch, if installed)"
    )
    parser.add_argument("--json", metavar="FILE", type=Path, help="also write the findings to this file")
    parser.add_argument("--steps", metavar="N", type=int, help="end the run after N updates")
    parser.add_argument("script", metavar="SCRIPT")
    parser.add_argument("arguments", metavar="ARGS", nargs=argparse.REMAINDER, help="passed on to the script")
    parser.epilog = "It exits 0 with no findings, 1 with some, and 2 if it could not run the script."


def run(options: argparse.Namespace) -> None:
    has_pytorch = importlib.util.find_spec("torch") is not None
    library = options.library or ("torch" if has_pytorch else "tensorkit")
    output = options.json and options.json.resolve()  # The script may change the working folder.
    if obstacle := _obstacle(options, library == "torch" and not has_pytorch):
        print(f"tensorkit: {obstacle}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
    module = importlib.import_module("torch" if library == "torch" else "tensorkit.as_torch")
    using = f"PyTorch {module.__version__}" if library == "torch" else "tensorkit"
    print(f"tensorkit: running {options.script} on {using}.", file=sys.stderr)
    has_failed = False
    try:
        with diagnose(library=library, steps=options.steps) as report:  # type: ignore[arg-type]
            execute(options.script, options.arguments)
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        has_failed = bool(ending.code)
        print(f"tensorkit: the script ended with sys.exit({ending.code!r}).\n" * has_failed, end="", file=sys.stderr)
    except Exception as error:
        print_traceback(error, options.script)
        has_failed = True
    print(f"\n{report}")
    if output:
        output.write_text(report.to_json(), encoding="utf-8")
    has_no_cause = all(each.kind == "error" for each in report.findings)
    sys.exit(COULD_NOT_RUN if has_failed and has_no_cause and not report._run.passes else int(bool(report.findings)))


def _obstacle(options: argparse.Namespace, lacks_pytorch: bool) -> str:
    if lacks_pytorch:
        return "PyTorch is not installed. Install it, or use --library tensorkit."
    if options.steps is not None and options.steps < 1:
        return f"--steps must be 1 or more, not {options.steps}."
    if options.json and (options.json.is_dir() or not options.json.parent.is_dir()):
        return f"--json needs a file in a folder that exists, and {options.json} is not one."
    if options.json and options.json.suffix == ".py":
        return f"--json would overwrite {options.json}. Give it the name of a JSON file, and then the script."
    return why_not_a_script(options.script, "Put `%%diagnose` on its training cell, after `import tensorkit_widgets`.")
