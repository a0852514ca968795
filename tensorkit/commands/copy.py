"""`tensorkit copy`."""

import argparse
from pathlib import Path

from ..classroom.addresses import pip_source
from ..classroom.errors import UserError
from ..course.lesson_files import Outcome, copy_lessons, lesson_paths

WORDS = {Outcome.COPIED: "Copied", Outcome.KEPT: "Kept your", Outcome.UPDATED: "Updated the untouched"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A notebook that you have edited or run is never replaced: a newer edition goes beside it."
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument(
        "--install-from",
        metavar="URL",
        help="for Colab and VS Code: add a first cell that installs tensorkit from this repository or wheel",
    )


def run(options: argparse.Namespace) -> None:
    folder = options.folder.expanduser()
    source = None if options.install_from is None else pip_source(options.install_from)
    if source and folder.resolve() == lesson_paths()[0].parent:
        raise UserError(f"{folder} holds the original lessons. Name another folder for the copies.")
    copy_and_tell(folder, source)


def copy_and_tell(folder: Path, install_from: str | None = None) -> None:
    try:
        copies = copy_lessons(folder, install_from)
    except OSError as error:
        raise UserError(f"cannot copy the lessons into {folder}: {error.strerror or error}.") from None
    for path, outcome in copies:
        print(WORDS[outcome], path)
