"""The `tensorkit` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from . import save_hook
from .lesson_files import START_PAGE, copy_lessons
from .scripts import run_script


def main(arguments: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:1] == ["run"] and words[1:] and not words[1].startswith("-"):
        return run_script(words[1], words[2:])  # Whatever follows the script is its own, even --help.
    split = words.index("--") if "--" in words else len(words)
    for_jupyter = words[split + 1 :]
    parser = _parser()
    options, unknown = parser.parse_known_args(words[:split])
    if unknown:
        advice = " Arguments for JupyterLab go after --." if options.command == "lab" else ""
        parser.error(f"unrecognized arguments: {' '.join(unknown)}.{advice}")
    if for_jupyter and options.command != "lab":
        parser.error("the arguments after -- are for JupyterLab, which only `tensorkit lab` starts.")

    folder = options.folder.expanduser()
    try:
        lessons = copy_lessons(folder)
    except OSError as error:
        sys.exit(f"tensorkit: cannot copy the lessons into {folder}: {error.strerror or error}.")
    for path, is_new in lessons.items():
        _print(f"Copied {path}" if is_new else f"Kept your {path}")
    if options.command == "lab":
        _open_in_lab(folder / START_PAGE, for_jupyter)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tensorkit", description="Lessons on tensors and autograd.")
    commands = parser.add_subparsers(dest="command", required=True)
    summary = "copy the lessons that FOLDER lacks, and open the start page in JupyterLab"
    lab = commands.add_parser("lab", help=summary, description=summary, epilog="Arguments after -- go to JupyterLab.")
    lab.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", default="my-lessons", help="default: my-lessons")
    summary = "only copy the lessons that FOLDER lacks"
    commands.add_parser("copy", help=summary, description=summary).add_argument("folder", metavar="FOLDER", type=Path)
    summary = "run a PyTorch script, with tensorkit answering to `import torch`"
    run = commands.add_parser("run", help=summary, description=summary)
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("arguments", metavar="ARGS", nargs="*", default=[], help="passed on to the script")
    return parser


def _print(line: str) -> None:
    """A folder's name may have letters that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding), flush=True)


def _open_in_lab(lesson: Path, for_jupyter: Sequence[str]) -> None:
    try:
        from jupyter_server import serverapp
        from jupyterlab.labapp import LabApp
    except ImportError:
        sys.exit("tensorkit: JupyterLab is not installed. Add it with `python -m pip install jupyterlab`.")

    class ServerApp(serverapp.ServerApp):
        """The usual server, with the save hook. An editable install lacks the file that would turn it on."""

        def find_server_extensions(self) -> None:
            super().find_server_extensions()
            self.jpserver_extensions.setdefault(save_hook.__name__, True)

    ours = {"--ServerApp.root_dir": lesson.parent.resolve(), "--LabApp.default_url": f"/lab/tree/{quote(lesson.name)}"}
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As is usual in a container.
        ours["--ServerApp.allow_root"] = True
    theirs = {word.partition("=")[0] for word in for_jupyter}
    defaults = [f"{name}={value}" for name, value in ours.items() if name not in theirs]
    LabApp.serverapp_class = ServerApp
    LabApp.launch_instance([*defaults, *for_jupyter])
