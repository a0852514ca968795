"""Time lesson 27 in a real kernel, and read its peak memory: `OMP_NUM_THREADS=1 python benchmarks/tiny_gpt.py`.

The live curve and every picture are included. It needs Linux, where `ru_maxrss` is in KiB.
"""

import json

import nbformat

from tensorkit.course.lesson_files import find_lesson
from tensorkit.course.refresh import execute

RUNS = 3
READ_METERS = """
import resource, time
print([time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024])
"""


def run_lesson() -> tuple[float, float, float]:
    """The processor seconds of the training cell and of the whole kernel, and the kernel's peak in MiB."""
    path = find_lesson("27-a-tiny-gpt")
    notebook = nbformat.read(path, as_version=4)
    meters = [nbformat.v4.new_code_cell(READ_METERS) for _ in range(3)]
    train = [cell.id for cell in notebook.cells].index("train")
    cells = notebook.cells
    notebook.cells = [*cells[:train], meters[0], cells[train], meters[1], *cells[train + 1 :], meters[2]]
    execute(notebook, path.parent)
    (before, _), (after, _), (total, peak) = (json.loads(meter.outputs[0].text) for meter in meters)
    return after - before, total, peak


if __name__ == "__main__":
    training, total, peak = zip(*(run_lesson() for _ in range(RUNS)), strict=True)
    print(f"Training: {min(training):.1f} s. The whole lesson: {min(total):.1f} s. Peak memory: {max(peak):.0f} MiB.")
