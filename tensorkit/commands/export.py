"""`tensorkit export`."""

import argparse
from pathlib import Path

from ..classroom.errors import UserError
from ..classroom.exporting import FOLDER_HELP, export, lessons_folder, zip_name
from ..explain.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", help=FOLDER_HELP)
    parser.add_argument("-o", "--output", metavar="ZIP", type=Path, help="default: tensorkit-work-DATE-TIME.zip")


def run(options: argparse.Namespace) -> None:
    folder, target = lessons_folder(options.folder), (options.output or Path()).expanduser()
    if folder.suffix == ".zip" and not folder.is_dir():
        raise UserError(f"{folder} is not a folder of lessons. To name the zip, write `--output {folder}`.")
    if target.is_dir():
        target /= zip_name()
    if target.exists():
        raise UserError(f"{target} exists already, and may hold earlier work. Choose another name.")
    work = export(folder)
    file = target.open("xb")
    try:
        with file:
            file.write(work.content)
    except BaseException:
        target.unlink()  # Half a zip would pass for a backup.
        raise
    print(f"Wrote {counted(len(work.packed), 'file')} from {folder.absolute()} to {target}")
    for name, reason in work.left_out.items():
        print(f"Left out {name}: {reason}.")
