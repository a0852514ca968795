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
    for word in sorted({"--json", "--library"}.intersection(options.arguments)):
        print(f"tensorkit: {word} comes after the script's name, so it is passed to the script.", file=sys.stderr)
    has_failed = False
    try:
        with diagnose(library=library, steps=options.steps) as report:  # type: ignore[arg-type]
            execute(options.script, options.arguments)
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        has_failed = bool(ending.code)
        if has_failed:
            print(f"tensorkit: the script ended with sys.exit({ending.code!r}).", file=sys.stderr)
    except Exception as error:
        print_traceback(error, options.script)
        has_failed = True
    if output:
        output.write_text(report.to_json(), encoding="utf-8")
    print(f"\n{report}")
    has_no_cause = all(each.kind == "error" for each in report.findings)
    if has_failed and has_no_cause and not report._run.passes:
        sys.exit(COULD_NOT_RUN)
    sys.exit(1 if report.findings else 0)


def _obstacle(options: argparse.Namespace, lacks_pytorch: bool) -> str:
    if lacks_pytorch:
        return "PyTorch is not installed. Install it, or use --library tensorkit."
    if options.steps is not None and options.steps < 1:
        return f"--steps must be 1 or more, not {options.steps}."
    if options.json and (options.json.is_dir() or not options.json.parent.is_dir()):
        return f"--json needs a file in a folder that exists, and {options.json} is not one."
    if options.json and options.json.suffix.lower() in (".py", ".ipynb"):
        return f"--json would overwrite {options.json}. Give it the name of a JSON file, and then the script."
    return why_not_a_script(options.script, "Put `%%diagnose` on its training cell, after `import tensorkit_widgets`.")
