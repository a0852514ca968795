"""How time and memory grow with the work, and how soon a widget appears: `python benchmarks/growth.py [WORD ...]`.

Time is CPU time on one thread, the least of up to five runs. Memory is the peak that tracemalloc sees in one more run,
NumPy's arrays included. Making the input counts for neither. A widget is timed until all that it sends is ready.

A full pass of Python's cycle collector walks the whole process, and a small run ends before one is due. That is a step
in the time, not a steeper slope, so the growth is also given without the time spent in the collector.

The `lessons` table runs every lesson in a real kernel, and times each cell that makes a widget, by the wall clock.
"""

import argparse
import contextlib
import functools
import gc
import io
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
import tracemalloc
from collections import defaultdict
from datetime import datetime
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy starts

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from ipywidgets import Widget
from nbclient import NotebookClient
from report import hand_in

import tensorkit as torch
from tensorkit import commands
from tensorkit.course.lesson_files import lesson_paths
from tensorkit_widgets import BroadcastView, DeviceView, GraphView, MemoryView, PromotionView, StrideExplorer
from tensorkit_widgets.tracing.magic import register_trace_magic

MOST_RUNS, PATIENCE = 5, 2.0  # No further run begins after this many seconds.
WIDGETS = re.compile(r"%%trace|\b(?:\w+View|StrideExplorer|SaveButton|RestoreButton)(?=\()")
CASES = {}


def case(title, usual):
    """Register a generator that makes an input of a given size, and then yields the work to measure."""

    def register(prepare):
        CASES[title] = usual, contextlib.contextmanager(prepare)
        return prepare

    return register


def chain(operations):
    x = z = torch.ones(5, 6, requires_grad=True)
    for _ in range(operations // 3):
        z = (z * x + 1).tanh()
    return z.sum()


def fan(leaves):
    return torch.stack([torch.ones(5, 6, requires_grad=True) * 2 for _ in range(leaves)]).sum()


def matrix(elements):
    return torch.rand(elements // 10, 10)


def many_tensors(count):
    return {f"x{number}": torch.rand(2, 3) for number in range(count)}


def send(widget):
    json.dumps([widget.get_state(), widget._repr_mimebundle_()])


def traced(source, **variables):
    shell = InteractiveShell.instance()
    register_trace_magic()
    shell.reset()
    shell.push(variables)
    return lambda: shell.run_cell(f"%%trace\n{source}").raise_error()


@case("Autograd, a chain: operations", 1500)
def autograd_chain(size):
    yield lambda: chain(size).backward()


@case("Autograd, a wide graph: leaves", 1000)
def autograd_fan(size):
    yield lambda: fan(size).backward()


@case("GraphView, drawn whole: operations", 7)
def whole_graph_view(size):
    loss = chain(size)
    yield lambda: send(GraphView(loss, limit=80))


@case("GraphView, a chain: operations", 150)
def chain_view(size):
    loss = chain(size)
    yield lambda: send(GraphView(loss))


@case("GraphView, a wide graph: leaves", 100)
def fan_view(size):
    loss = fan(size)
    yield lambda: send(GraphView(loss))


@case("GraphView: elements", 10_000)
def graph_view_of_big_tensors(size):
    x = matrix(size).requires_grad_()
    loss = (x * x).tanh().sum()
    yield lambda: send(GraphView(loss))


@case("%%trace: lines", 6)
def trace_of_lines(size):
    lines = ["y = x[1:]", "y += 1", "z = y.clone()"]
    yield traced("\n".join(lines[number % 3] for number in range(size)), x=torch.zeros(2, 3))


@case("%%trace: iterations of a loop", 10)
def trace_of_a_loop(size):
    yield traced(f"for _ in range({size}):\n    x += 1", x=torch.zeros(2, 3))


@case("%%trace: elements", 10_000)
def trace_of_big_tensors(size):
    yield traced("y = x[1:]\ny += 1\nz = y.clone()", x=matrix(size))


@case("MemoryView: elements", 10_000)
def memory_view(size):
    x = matrix(size)
    tensors = {"x": x, "column": x[:, 1], "copy": x.clone()}
    yield lambda: send(MemoryView(**tensors))


@case("MemoryView: tensors", 3)
def crowded_memory_view(size):
    tensors = many_tensors(size)
    yield lambda: send(MemoryView(**tensors))


@case("StrideExplorer: elements", 10_000)
def stride_explorer(size):
    x = matrix(size)
    yield lambda: send(StrideExplorer(x).apply("t()"))


@case("BroadcastView, `*`: elements", 10_000)
def broadcast_view(size):
    x, row = matrix(size), torch.rand(10)
    yield lambda: send(BroadcastView(x, row, op="*"))


@case("BroadcastView, `@`: elements", 10_000)
def product_view(size):
    x, weights = matrix(size), matrix(100)
    yield lambda: send(BroadcastView(x, weights, op="@"))


@case("PromotionView: elements", 10_000)
def promotion_view(size):
    x = matrix(size)
    yield lambda: send(PromotionView("add", x, 2))


@case("DeviceView: tensors", 40)
def device_view(size):
    tensors = many_tensors(size)
    yield lambda: send(DeviceView(**tensors))


@case("DeviceView: transfers", 1000)
def recording_device_view(size):
    def record():
        with DeviceView(x=x) as view:
            for _ in range(size):
                x.item()
        send(view)

    torch.cuda.simulate()
    x = torch.ones(1, device="cuda")
    yield record
    torch.cuda.simulate(False)


@functools.cache
def one_learners_work():
    with tempfile.TemporaryDirectory() as scratch:
        return hand_in(Path(scratch, "lessons"))


@case("`tensorkit report`: learners", 30)
def report(size):
    with tempfile.TemporaryDirectory() as folder:
        for number in range(size):
            Path(folder, f"learner-{number}.zip").write_bytes(one_learners_work())
        yield lambda: commands.main(["report", folder])


def run(work):
    """The seconds that it takes, with the collector's and without. No run pays for the garbage of the one before."""
    Widget.close_all()
    gc.collect()
    marks = []  # The start and the end of each collection.
    gc.callbacks.append(lambda _phase, _details: marks.append(time.process_time()))
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.process_time()
        work()
        seconds = time.process_time() - start
    gc.callbacks.pop()
    return seconds, seconds - sum(marks[1::2]) + sum(marks[::2])


def measure(prepare, size):
    """Seconds, seconds outside the collector, and bytes."""
    with prepare(size) as work:
        runs = []
        while len(runs) < MOST_RUNS and sum(seconds for seconds, _ in runs) < PATIENCE:
            runs.append(run(work))
        tracemalloc.start()
        run(work)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return *min(runs), peak


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_growth(titles, scale):
    print("| Work | Size | Time, ms | Grows by | Without the collector | Peak memory, MiB | Grows by |")
    print("|---|---|---|---|---|---|---|")
    for title in titles:
        usual, prepare = CASES[title]
        small, big = usual * scale, usual * scale * 10
        (short, short_alone, low), (long, long_alone, high) = measure(prepare, small), measure(prepare, big)
        times = f"{short * 1e3:,.0f} → {long * 1e3:,.0f}", f"{long / short:.1f}", f"{long_alone / short_alone:.1f}"
        peaks = f"{low / 2**20:,.1f} → {high / 2**20:,.1f}", f"{high / low:.1f}"
        print_row(title, f"{small:,} → {big:,}", *times, *peaks)


def widget_cells(lesson):
    """Run a lesson in a real kernel. For each cell that makes a widget: which, and the seconds until it is idle."""
    notebook = nbformat.read(lesson, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": folder}})
        client.execute(stderr=subprocess.DEVNULL)  # The kernel's log. A cell that fails still raises.
    for cell in notebook.cells:
        is_shown = "application/vnd.jupyter.widget-view+json" in json.dumps(cell.get("outputs", ()))
        if is_shown and (widget := WIDGETS.search(cell.source)):
            busy, idle = (cell.metadata.execution[f"iopub.status.{state}"] for state in ("busy", "idle"))
            yield widget[0], (datetime.fromisoformat(idle) - datetime.fromisoformat(busy)).total_seconds()


def print_appearance():
    times = defaultdict(list)
    for lesson in lesson_paths():
        for widget, seconds in widget_cells(lesson):
            times[widget].append(seconds * 1e3)
    print("| Widget | Cells in the lessons | Median, ms | Slowest, ms |\n|---|---|---|---|")
    for widget, each in sorted(times.items()):
        print_row(widget, len(each), f"{statistics.median(each):.0f}", f"{max(each):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", metavar="WORD", nargs="*", help="only rows with this word, or `lessons` for that table"
    )
    parser.add_argument("--scale", type=int, default=1, help="start from this many times the usual size")
    options = parser.parse_args()
    if options.scale < 1:
        parser.error("--scale is 1 or more.")
    chosen = {word: [title for title in [*CASES, "lessons"] if word in title] for word in options.words or [""]}
    if unknown := [word for word, titles in chosen.items() if not titles]:
        parser.error(f"no row has the word {unknown[0]}.")
    wanted = {title for titles in chosen.values() for title in titles}
    if titles := [title for title in CASES if title in wanted]:
        print_growth(titles, options.scale)
        print()
    if "lessons" in wanted:
        print_appearance()


if __name__ == "__main__":
    main()
