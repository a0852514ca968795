"""Measure the site's download, its time to the first picture, and a lesson's time. `make site-figures` runs this.

The two things that are compared take turns. CPU time counts every process of the browser, or the native kernel.
"""

import argparse
import contextlib
import os
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from browser import lab
from browser_site.hosting import Host, SiteNotebook, learners_browser
from jupyter_client.manager import start_new_kernel
from notebooks.running import code_cells, read

from tensorkit.classroom.links import notebook_address
from tensorkit.course.lesson_files import find_lesson

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # Waiting threads would slow the native kernel.
HAS_KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
# Runs the first cell, and the first that draws a picture.
RUN = """() => {
    const { content, sessionContext } = jupyterapp.shell.currentWidget;
    const cells = content.widgets.filter((cell) => cell.model.type === "code");
    const picture = cells.find((cell) => cell.model.sharedModel.getSource().includes("MemoryView("));
    for (const cell of picture ? [cells[0], picture] : [cells[0]]) cell.constructor.execute(cell, sessionContext);
    content.scrollToCell(picture ?? cells[0]);
}"""
REPLACE = """([old, text]) => {
    const { cells } = jupyterapp.shell.currentWidget.content.model.sharedModel;
    const cell = cells.find((cell) => cell.cell_type === "code" && cell.source.includes(old));
    cell?.setSource(cell.source.replace(old, text));
    return Boolean(cell);
}"""
SMALLER = {"27-a-tiny-gpt": ["epochs = 6", "epochs = 3"]}  # The setting that the lesson names for a browser.


def cpu_seconds():
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


@contextlib.contextmanager
def timed(results):
    start = time.monotonic(), cpu_seconds()
    yield
    results.append((time.monotonic() - start[0], cpu_seconds() - start[1]))


def visit(host, profile, name, shown, results):
    """From the click on a link until `shown` is on the page. The browser is started afresh, with this profile."""
    with learners_browser(profile) as browser:
        page = browser.new_page()
        page.set_default_timeout(lab.PATIENCE * 1000)
        with timed(results):
            page.goto(host.address + notebook_address(name))
            page.wait_for_function(HAS_KERNEL, polling=100)
            page.evaluate(RUN)
            page.locator(shown).first.wait_for()


def compare(what, ours, theirs):
    for position, clock in enumerate(["elapsed", "CPU"]):
        mine, other = [each[position] for each in ours], [each[position] for each in theirs]
        ratios = ", ".join(f"{a / b:.2f}" for a, b in zip(mine, other, strict=True))
        medians = f"{statistics.median(mine):.1f} s against {statistics.median(other):.1f} s"
        print(f"{what}, {clock}: {medians}. Ratios: {ratios}", flush=True)


def time_first_picture(site, empty, rounds):
    pages = {
        site: ("00-tour.ipynb", ".tensorkit-widget [role=application]"),
        empty: ("numpy.ipynb", ".jp-OutputArea-executeResult"),
    }
    cold, warm = {site: [], empty: []}, {site: [], empty: []}
    for _ in range(rounds):
        for folder, (name, shown) in pages.items():
            with Host(folder) as host, tempfile.TemporaryDirectory() as profile:
                visit(host, profile, name, shown, cold[folder])
                first = host.compressed_bytes(), sum(file.stat().st_size for file in host.sent)
                visit(host, profile, name, shown, warm[folder])
                again = host.compressed_bytes() - first[0]
            sizes = f"{first[0] / 1e6:.1f} MB with gzip, {first[1] / 1e6:.1f} MB without, {again / 1e6:.1f} MB again"
            print(f"{folder.name}: {sizes}", flush=True)
    compare("Cold", cold[site], cold[empty])
    compare("Warm", warm[site], warm[empty])


def run_in_browser(site, lesson, results, change=None):
    with Host(site) as host, tempfile.TemporaryDirectory() as profile, learners_browser(profile) as browser:
        notebook = SiteNotebook(browser, host.address, lesson.name)
        if change and not notebook.page.evaluate(REPLACE, change):
            raise ValueError(f"{lesson.name} has no {change[0]}")
        with timed(results):
            notebook.run_all()


def time_lesson(site, lesson, rounds):
    in_browser, smaller, native = [], [], []
    change = SMALLER.get(lesson.stem)
    for _ in range(rounds):
        run_in_browser(site, lesson, in_browser)
        if change:
            run_in_browser(site, lesson, smaller, change)
        with tempfile.TemporaryDirectory() as folder:
            manager, client = start_new_kernel(cwd=folder, env={**os.environ, **ONE_THREAD})
            with timed(native):
                for cell in code_cells(read(lesson)):
                    client.execute_interactive(cell.source, output_hook=lambda _: None, stop_on_error=False)
            client.stop_channels()
            manager.shutdown_kernel()
    compare(lesson.stem, in_browser, native)
    if change:
        compare(f"With {change[1]} in the browser only", smaller, native)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("empty", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--lesson", default="gpt")
    parser.add_argument("--only", choices=["start", "lesson"])
    options = parser.parse_args()
    lab.PATIENCE = 600
    if options.only != "lesson":
        time_first_picture(options.site, options.empty, options.rounds)
    if options.only != "start":
        time_lesson(options.site, find_lesson(options.lesson), options.rounds)


if __name__ == "__main__":
    main()
