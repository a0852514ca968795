"""Run lessons in a built site, in Chromium, and compare what they show with their stored outputs.

`make site-lessons` runs this. A cell that says why it cannot run is listed, and is no failure.
"""

import argparse
import difflib
import json
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from browser import lab
from browser_site.hosting import Host, SiteNotebook, learners_browser
from notebooks.running import code_cells, comparable, errors, read

from tensorkit.course.lesson_files import find_lesson, lesson_paths
from tensorkit.course.save_hook import drop_widget_references

CANNOT_RUN = "tensorkit-cannot-run"
# These show NumPy's default integers, which have 32 bits in a browser. Only their errors are compared.
SHOW_NUMPY_INTEGERS = {
    "08-sharing-with-numpy": {
        "experiment", "trace-experiment", "ways-in-picture", "views-picture", "backwards-picture", "backwards-error",
        "two-cures",
    }
}  # fmt: skip


def as_stored(content):
    """The notebook as `make lessons` would store it."""
    drop_widget_references(content)
    return nbformat.reads(json.dumps(content), as_version=4)


def differences(ran, stored, with_32_bits=()):
    """Gives the ids of the cells that have a known reason to differ, and how each other cell differs, by its id."""
    excused, different = [], {}
    for cell, original in zip(code_cells(ran), code_cells(stored), strict=True):
        shown, expected = comparable(cell), comparable(original)
        if CANNOT_RUN in shown:
            excused.append(cell.id)
        elif cell.execution_count is None:
            different[cell.id] = "It was not run."
        elif cell.id in with_32_bits and errors(cell) == errors(original):
            excused.append(cell.id)
        elif shown != expected:
            different[cell.id] = _first_difference(expected, shown)
    return excused, different


def _first_difference(expected, shown):
    changes = difflib.unified_diff(expected.split("\\n"), shown.split("\\n"), n=0, lineterm="")
    return "\n".join(line[:300] for line in list(changes)[2:10])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("lessons", nargs="*", type=find_lesson, help="default: all")
    options = parser.parse_args()
    lab.PATIENCE = 600
    has_failed = False
    with tempfile.TemporaryDirectory() as profile, Host(options.site) as host, learners_browser(profile) as browser:
        for lesson in options.lessons or lesson_paths():
            notebook = SiteNotebook(browser, host.address, lesson.name)
            start = time.monotonic()
            ran = as_stored(notebook.run_all().content())
            seconds = time.monotonic() - start
            notebook.close()
            excused, different = differences(ran, read(lesson), SHOW_NUMPY_INTEGERS.get(lesson.stem, ()))
            same = len(code_cells(ran)) - len(excused) - len(different)
            print(f"{lesson.stem}: {same} the same, {len(different)} different, in {seconds:.0f} s", flush=True)
            if excused:
                print(f"  These say what they cannot do, or show NumPy's int32: {', '.join(excused)}")
            for name, difference in different.items():
                print(f"  {name}:", *difference.splitlines(), sep="\n    ")
            has_failed |= bool(different)
        if browser.elsewhere:
            sys.exit(f"The site asked other hosts for {browser.elsewhere}")
    sys.exit(int(has_failed))


if __name__ == "__main__":
    main()
