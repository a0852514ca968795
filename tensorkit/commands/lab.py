"""`tensorkit lab`."""

import argparse
import os
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from ..classroom import lab_extension
from ..classroom.errors import UserError
from ..course import save_hook
from ..course.lesson_files import LEARNERS_FOLDER, START_PAGE
from .copy import copy_and_tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Arguments after -- go to JupyterLab."
    parser.add_argument(
        "folder", metavar="FOLDER", type=Path, nargs="?", default=LEARNERS_FOLDER, help="default: %(default)s"
    )


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    split = words.index("--") if "--" in words else len(words)
    options, unknown = parser.parse_known_args(words[:split])
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}. Arguments for JupyterLab go after --.")
    options.for_jupyter = words[split + 1 :]
    return options


def run(options: argparse.Namespace) -> None:
    folder = options.folder.expanduser()
    copy_and_tell(folder)
    # `!tensorkit reset 5` and `!pip` in a cell must find this environment, which `make lab` does not activate.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    _open_in_lab(folder / START_PAGE, options.for_jupyter)


def _open_in_lab(lesson: Path, for_jupyter: Sequence[str]) -> None:
    try:
        from jupyter_server import serverapp
        from jupyterlab.labapp import LabApp
    except ImportError:
        raise UserError("JupyterLab is not installed. Add it with `python -m pip install jupyterlab`.") from None

    class ServerApp(serverapp.ServerApp):
        """The usual server, with our extensions. An editable install lacks the files that would turn them on."""

        def find_server_extensions(self) -> None:
            super().find_server_extensions()
            for extension in (save_hook, lab_extension):
                self.jpserver_extensions.setdefault(extension.__name__, True)

    ours = {"--ServerApp.root_dir": lesson.parent.resolve(), "--LabApp.default_url": f"/lab/tree/{quote(lesson.name)}"}
    ours["--LabApp.extra_labextensions_path"] = lab_extension.FOLDER
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As is usual in a container.
        ours["--ServerApp.allow_root"] = True
    theirs = {word.partition("=")[0] for word in for_jupyter}
    defaults = [f"{name}={value}" for name, value in ours.items() if name not in theirs]
    LabApp.serverapp_class = ServerApp
    LabApp.launch_instance([*defaults, *for_jupyter])
