"""`tensorkit run`."""

import argparse
import importlib
import sys

from .scripts import execute, print_traceback, why_not_a_script


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT")
    parser.add_argument("arguments", metavar="ARGS", nargs="*", default=[], help="passed on to the script")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    options = parser.parse_args(words[:1])
    options.arguments = words[1:]  # Whatever follows the script is its own, even --help.
    return options


def run(options: argparse.Namespace) -> None:
    """Run it as `python SCRIPT ARGS` would, but with tensorkit answering to `import torch`."""
    advice = "Put `import tensorkit.as_torch` at its top, and run it in JupyterLab."
    if obstacle := why_not_a_script(options.script, advice):
        sys.exit(f"tensorkit: {obstacle}")
    try:
        importlib.import_module("tensorkit.as_torch")
    except ImportError as error:
        sys.exit(f"tensorkit: {error}")
    try:
        execute(options.script, options.arguments)
    except Exception as error:
        print_traceback(error, options.script)
        sys.exit(1)
