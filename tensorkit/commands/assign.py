"""`tensorkit assign`."""

import argparse
from pathlib import Path

from ..classroom.errors import UserError
from ..classroom.grading.assignments import Assignment, assign
from ..classroom.grading.own_modules import is_from_a_lesson
from ..course.lesson_files import find_lesson, lesson_paths

STARTS = {"blank": "a blank", "wrong": "wrong code, to be fixed", "right": "a blank, in place of your answer"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", metavar="NOTEBOOK", help="a file, or part of a lesson's name, such as 05 or tour")
    parser.add_argument(
        "--course", metavar="FOLDER", type=Path, default="my-course", help="nbgrader's folder (default: my-course)"
    )
    parser.add_argument("--name", help="the assignment's name (default: the notebook's)")
    parser.add_argument("--points", metavar="N", type=float, default=1, help="for each exercise (default: 1)")
    parser.add_argument(
        "--include", metavar="PATH", type=Path, action="append", default=[], help="hand out this file or folder too"
    )
    parser.add_argument("--replace", action="store_true", help="replace the assignment, and keep the older one")


def run(options: argparse.Namespace) -> None:
    path = Path(options.notebook).expanduser()
    if not path.is_file():
        if path.suffix == ".ipynb" and str(path) not in (lesson.name for lesson in lesson_paths()):
            raise UserError(f"there is no file {path}.")
        path = find_lesson(options.notebook)
    name = path.stem if options.name is None else options.name
    included = [file.expanduser() for file in options.include]
    _tell(assign(path, options.course.expanduser(), name, options.points, included, options.replace), options.points)


def _tell(assignment: Assignment, points: float) -> None:
    source, questions = assignment.source, assignment.source.questions
    width = max(map(len, questions))
    for name, question in questions.items():
        print(f"{name:{width}}  starts from {STARTS[question.status]}")
    for heading, places in [
        ("Filled in, and so taken out", source.emptied),
        ("Withheld", [statement.place for statement in source.withheld]),
        ("Handed out, though a solution uses it", [statement.place for statement in source.shared]),
    ]:
        if places:
            print(f"\n{heading}:", *(f"  {place}" for place in places), sep="\n")
    print(f"\nThe solutions earn full marks: {len(questions) * points:g}.")
    if any(is_from_a_lesson(question.exercise) for question in questions.values()):
        print("A lesson's solutions are installed with tensorkit, so any learner can read them.")
    if assignment.older:
        print(f"The older version is in {assignment.older}")
    print(f"Read {assignment.release}, and hand out its folder. `tensorkit collect` brings the answers back.")
