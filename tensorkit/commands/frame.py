"""Finds the subcommand, reads its arguments and runs it. Only that subcommand's module is imported."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..classroom.errors import UserError
from .output import escape_what_cannot_be_encoded

SUMMARIES = {
    "lab": "copy the lessons into a folder, and open the start page in JupyterLab",
    "copy": "copy the lessons into a folder",
    "run": "run a PyTorch script, with tensorkit answering to `import torch`",
    "diagnose": "run a training script, and say why its model does not learn",
    "doctor": "check this installation, and give the fix for each fault",
    "export": "write all your saved work to one zip file",
    "restore": "bring back the work in a zip file",
    "reset": "get a fresh copy of a lesson, and keep yours beside it",
    "site": "build a web site on which the lessons run in the browser, with no server",
    "link": "print the link and badge that open the lessons on such a site, Binder, JupyterHub or Colab",
    "report": "show a class's progress, from the notebooks and zip files that it handed in",
    "assign": "turn a notebook of exercises into an nbgrader assignment",
    "collect": "put what a class handed in where nbgrader will grade it",
}


def main(arguments: Sequence[str] | None = None) -> None:
    escape_what_cannot_be_encoded()
    words = list(sys.argv[1:] if arguments is None else arguments)
    overview = _overview()
    if not words:  # The usual error would not say which commands there are.
        overview.exit(2, f"{overview.format_help()}\ntensorkit: error: an argument is required: COMMAND\n")
    name = overview.parse_args(words[:1]).command
    command = importlib.import_module(f"{__package__}.{name}")
    parser = argparse.ArgumentParser(prog=f"tensorkit {name}", description=SUMMARIES[name])
    command.add_arguments(parser)
    # A command that hands words on to another program has a `parse` of its own.
    options = getattr(command, "parse", argparse.ArgumentParser.parse_args)(parser, words[1:])
    if name not in ("run", "diagnose") and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    try:
        command.run(options)
    except BrokenPipeError:  # Whoever was reading has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except UserError as error:
        sys.exit(f"tensorkit: {error}")
    except OSError as error:
        sys.exit(f"tensorkit: {error.filename}: {error.strerror}." if error.filename else f"tensorkit: {error}")


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tensorkit", description="Lessons on tensors and autograd.")
    parser.add_argument("--version", action="version", version=f"tensorkit {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in SUMMARIES.items():
        commands.add_parser(name, help=summary)
    return parser
