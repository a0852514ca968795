"""`tensorkit reset`."""

import argparse
from pathlib import Path

from ..classroom.exporting import FOLDER_HELP, lessons_folder, require_folder
from ..classroom.restoring import reset
from ..course.lesson_files import find_lesson


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="its number, part of its name, or the path of your copy")
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", help=FOLDER_HELP)


def run(options: argparse.Namespace) -> None:
    named = Path(options.lesson)
    lesson = find_lesson(named.name)
    folder = lessons_folder(options.folder)
    if len(named.parts) > 1:
        folder = (options.folder or Path()).expanduser() / named.parent.expanduser()
    require_folder(folder)
    if kept := reset(lesson, folder):
        print(f"Kept your saved work as {kept}")
    print(f"{folder / lesson.name} is a fresh copy.")
    print("If it is open and its tab reloads by itself, any unsaved answers go to a file with -unsaved in its name.")
    print("If its tab goes on showing your answers, use File > Save As there before you reload it.")
