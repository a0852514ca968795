"""`tensorkit copy`."""

import argparse
from pathlib import Path

from ..classroom.refusal import Refusal
from ..course.lesson_files import copy_lessons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path)


def run(options: argparse.Namespace) -> None:
    copy_and_tell(options.folder.expanduser())


def copy_and_tell(folder: Path) -> None:
    try:
        lessons = copy_lessons(folder)
    except OSError as error:
        raise Refusal(f"cannot copy the lessons into {folder}: {error.strerror or error}.") from None
    for path, is_new in lessons.items():
        print(f"Copied {path}" if is_new else f"Kept your {path}")
