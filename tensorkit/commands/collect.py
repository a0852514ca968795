"""`tensorkit collect`."""

import argparse
import shlex
from pathlib import Path

from ..classroom.grading.collecting import choose_assignment, collect
from ..classroom.reports.tables import table
from ..explain.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It reads what `tensorkit report` reads, and runs no learner's code."
    parser.add_argument(
        "paths", metavar="PATH", type=Path, nargs="+", help="a course site's download, or a folder of hand-ins"
    )
    parser.add_argument(
        "--course", metavar="FOLDER", type=Path, default="my-course", help="nbgrader's folder (default: my-course)"
    )
    parser.add_argument("--name", help="the assignment's name (default: the course's only one)")


def run(options: argparse.Namespace) -> None:
    course = options.course.expanduser()
    name = choose_assignment(course, options.name)
    collected = collect([path.expanduser() for path in options.paths], course, name)
    to_grade = sum(bool(each.taken_from) for each in collected)
    print(f"{counted(len(collected), 'learner')}, {to_grade} with a notebook to grade for {name}.\n")
    rows = [
        [each.learner, each.student_id, each.taken_from or "(nothing to grade: see the notes)"] for each in collected
    ]
    print(table([["Learner", "In nbgrader", "Taken from"], *rows], left=2))
    if notes := [f"{each.learner}: {note}" for each in collected for note in each.notes]:
        print("\nNotes", *notes, sep="\n")
    print(f"\nIn {course}, run `nbgrader autograde {shlex.quote(name)}` and then `nbgrader export`.")
