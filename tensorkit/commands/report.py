"""`tensorkit report`."""

import argparse
import sys
from pathlib import Path

from ..classroom.errors import UserError
from ..classroom.reports.progress import progress
from ..classroom.reports.tables import as_text, exercises_csv, learners_csv
from ..classroom.submissions.hand_ins import ENDING

STANDARD_OUTPUT = Path("-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It reports saved results, and runs nothing. With - as FILE, the CSV is printed, not the table."
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a notebook, a zip, or a folder of them")
    parser.add_argument("--csv", metavar="FILE", type=Path, help="write a row for each learner")
    parser.add_argument("--exercises-csv", metavar="FILE", type=Path, help="write a row for each exercise")


def run(options: argparse.Namespace) -> None:
    wanted = [(options.csv, learners_csv), (options.exercises_csv, exercises_csv)]
    writers = {path.expanduser(): write for path, write in wanted if path}
    if options.csv and options.csv == options.exercises_csv:
        raise UserError("--csv and --exercises-csv need a file each.")
    for path in writers:
        if ENDING.search(path.name) or path.is_dir():  # As in `tensorkit report --csv *.zip`.
            raise UserError(f"{path} is no place for the CSV. Name a file, as in `--csv progress.csv`.")
    found = progress([path.expanduser() for path in options.paths])
    if STANDARD_OUTPUT in writers:
        sys.stdout.buffer.write(writers.pop(STANDARD_OUTPUT)(found).encode("utf-8"))
    else:
        print(as_text(found))
    for path, write in writers.items():
        path.write_bytes(write(found).encode("utf-8-sig"))  # The mark tells Excel that it is UTF-8.
        print(f"Wrote {path}", file=sys.stderr)
