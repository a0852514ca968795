"""Run lessons in a built site, in Chromium, and compare what they show with their stored outputs.

`make site-lessons` runs this. It fails if any cell differs, except as accepted.py allows.
"""

import argparse
import contextlib
import itertools
import json
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import playwright.sync_api
from browser import lab
from browser_site.accepted import has_note, reason_for
from browser_site.hosting import Host, SiteNotebook, learners_browser
from notebooks.running import code_cells, comparable, read

from tensorkit.course.lesson_files import find_lesson, lesson_paths
from tensorkit.course.save_hook import drop_widget_references


def as_stored(content):
    """The notebook as `make lessons` would store it."""
    drop_widget_references(content)
    return nbformat.reads(json.dumps(content), as_version=4)


def differences(ran, lesson):
    """Gives the accepted differences, and the others. Each is described under its cell's id."""
    accepted, different = {}, {}
    for cell, stored in zip(code_cells(ran), code_cells(read(lesson)), strict=True):
        if cell.execution_count is None and cell.source.strip():
            different[cell.id] = "It did not end, or an error above it stopped the lesson."
            break
        if comparable(cell) == comparable(stored) and not has_note(cell):
            continue
        if reason := reason_for(lesson.stem, cell, stored):
            accepted[cell.id] = reason
        elif has_note(cell):
            different[cell.id] = "It says that something cannot run here."
        else:
            different[cell.id] = _first_difference(comparable(stored), comparable(cell))
    return accepted, different


def _first_difference(stored, shown):
    agreeing = itertools.takewhile(bool, map(str.__eq__, stored, shown))
    start = max(0, sum(agreeing) - 60)
    return f"\n    stored: {stored[start : start + 180]}\n    shown:  {shown[start : start + 180]}"


def check(lesson, notebook):
    """Prints the outcome, and gives whether the lesson passed."""
    notebook.go_to(lesson.name)
    start = time.monotonic()
    with contextlib.suppress(playwright.sync_api.TimeoutError):  # The comparison names the cell that hangs.
        notebook.run_all()
    seconds = time.monotonic() - start
    ran = as_stored(notebook.content())
    accepted, different = differences(ran, lesson)
    print(f"{lesson.stem}: {'FAILED' if different else 'passed'}, {len(code_cells(ran))} cells in {seconds:.0f} s")
    for name, reason in accepted.items():
        print(f"  {name} is accepted: {reason}.")
    for name, difference in different.items():
        print(f"  {name} differs. {difference}")
    sys.stdout.flush()
    return not different


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("lessons", nargs="*", type=find_lesson, help="default: all")
    options = parser.parse_args()
    lab.PATIENCE = 240
    lessons = options.lessons or lesson_paths()
    with tempfile.TemporaryDirectory() as profile, Host(options.site) as host, learners_browser(profile) as browser:
        notebook = SiteNotebook(browser, host.address, lessons[-1].name)
        failed = [lesson.stem for lesson in lessons if not check(lesson, notebook)]
        if browser.elsewhere:
            sys.exit(f"The site asked other hosts for {browser.elsewhere}")
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}")
    print(f"All {len(lessons)} notebooks passed.")


if __name__ == "__main__":
    main()
