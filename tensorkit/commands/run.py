"""`tensorkit run`."""

import argparse
import importlib
import runpy
import sys
import traceback
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT")
    parser.add_argument("arguments", metavar="ARGS", nargs="*", default=[], help="passed on to the script")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    options = parser.parse_args(words[:1])
    options.arguments = words[1:]  # Whatever follows the script is its own, even --help.
    return options


def run(options: argparse.Namespace) -> None:
    """Run it as `python SCRIPT ARGS` would, but with tensorkit answering to `import torch`."""
    script = options.script
    if not Path(script).is_file():
        sys.exit(f"tensorkit: there is no file {script}.")
    if script.endswith(".ipynb"):
        sys.exit("tensorkit: that is a notebook. Put `import tensorkit.as_torch` at its top, and run it in JupyterLab.")
    try:
        importlib.import_module("tensorkit.as_torch")
    except ImportError as error:
        sys.exit(f"tensorkit: {error}")
    sys.argv = [script, *options.arguments]
    sys.path.insert(0, str(Path(script).resolve().parent))
    try:
        runpy.run_path(script, run_name="__main__")
    except Exception as error:
        start = error.__traceback__
        while start and start.tb_frame.f_code.co_filename != script:  # The frames above the script are only ours.
            start = start.tb_next
        traceback.print_exception(type(error), error, start)
        sys.exit(1)
