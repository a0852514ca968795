"""`tensorkit restore`."""

import argparse
from pathlib import Path

from ..classroom.archives import printable
from ..classroom.errors import UserError
from ..classroom.exporting import FOLDER_HELP, export, lessons_folder
from ..classroom.restoring import require_restorable_size, restore
from ..explain.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="ZIP", type=Path, help="the zip, its unzipped folder, or one notebook")
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", help=FOLDER_HELP)


def run(options: argparse.Namespace) -> None:
    source, folder = options.source.expanduser(), lessons_folder(options.folder)
    if not source.exists():
        raise UserError(f"there is no file {source}.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, not a folder to restore into. Restore one zip at a time.")
    if source.is_dir():  # Safari unzips what it downloads.
        work = export(source)
        outcome = restore(source.name, work.content, folder)
        outcome.failed.update(work.left_out)
    else:
        require_restorable_size(str(source), source.stat().st_size)
        outcome = restore(source.name, source.read_bytes(), folder)
    for line in [*(f"Restored {name}" for name in sorted(outcome.restored)), *outcome.notes()]:
        print(printable(line))
    summary = f"Restored {counted(len(outcome.restored), 'file')} into {folder.absolute()}"
    print(summary + (f"; {len(outcome.left_alone)} had nothing new." if outcome.left_alone else "."))
    if outcome.failed:
        reasons = [printable(f"  {name}: {reason}.") for name, reason in outcome.failed.items()]
        raise UserError("\n".join([f"{counted(len(reasons), 'file')} could not be restored.", *reasons]))
