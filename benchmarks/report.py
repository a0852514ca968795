"""The CPU time and peak memory of `tensorkit report`: `python benchmarks/report.py [LEARNERS ...]`. Not for Windows.

Each learner hands in the whole course with every output saved, which is about the most that one can.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tensorkit.classroom.exporting import export
from tensorkit.course.lesson_files import lesson_paths


def hand_in(folder: Path) -> bytes:
    """An export in which every exercise has an answer."""
    folder.mkdir()
    for lesson in lesson_paths():
        text = lesson.read_text(encoding="utf-8").replace("return ...", "return 0").replace("○ Not answered", "✗ Wrong")
        (folder / lesson.name).write_text(text, encoding="utf-8")
    return export(folder).content


def measure(path: Path) -> str:
    process = subprocess.Popen([sys.executable, "-m", "tensorkit.commands", "report", path], stdout=subprocess.PIPE)
    with process.stdout as printed:
        found = printed.read().decode().partition("\n")[0]
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("tensorkit report failed.")
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{found} {usage.ru_utime + usage.ru_stime:.1f} s of CPU time, {mebibytes:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="LEARNERS", type=int, nargs="*", default=[30, 300])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as scratch:
        lessons = Path(scratch, "lessons")
        work = hand_in(lessons)
        unpacked = sum(path.stat().st_size for path in lessons.iterdir())
        print(f"Each learner: {len(lesson_paths())} notebooks, {unpacked / 1e6:.1f} MB before zipping")
        for size in sizes:
            folder = Path(scratch, "class")
            folder.mkdir()
            for number in range(size):
                (folder / f"learner-{number}.zip").write_bytes(work)
            print(measure(folder))
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
