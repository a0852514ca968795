"""Run a lesson in many accounts of a real JupyterHub at once, then each lesson alone, and measure their memory.

A learner's figure is the sum of the peak resident sizes of their server and its kernel. That counts shared libraries
once for every process, so it is more than the machine spends. The exit status is 1 on an error or a missed target.
"""

import argparse
import re
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
from local_hub import Hub, Learner, local_hub

from tensorkit.course.lesson_files import LEARNERS_FOLDER, find_lesson, lesson_paths

MIB = 2**20
EACH_IN_A_CLASS, HEAVIEST_LESSON = 300, 500  # The targets, in MiB.


def peak_mib(learner: Learner) -> float:
    family = [learner.server, *learner.server.children(recursive=True)]
    statuses = "".join(Path(f"/proc/{each.pid}/status").read_text(encoding="utf-8") for each in family)
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+) kB", statuses))) / 1024


def run_class(hub: Hub, lesson: Path, accounts: int) -> list[str]:
    names = [f"learner-{number:02}" for number in range(1, accounts + 1)]
    with ThreadPoolExecutor(accounts) as pool, ExitStack() as still_open:
        began = time.monotonic()
        learners = list(pool.map(hub.admit, names))
        admitted = time.monotonic()
        lessons = [learner.lesson(f"{LEARNERS_FOLDER}/{lesson.name}") for learner in learners]
        results = list(pool.map(still_open.enter_context, lessons))
        finished = time.monotonic()
        peaks = [peak_mib(learner) for learner in learners]
        in_all = sum(each.memory_full_info().pss for each in [hub.process, *hub.process.children(recursive=True)])

    problems = [f"{name}: {problem}" for name, result in zip(names, results, strict=True) for problem in result]
    print(f"{lesson.stem} in {accounts} accounts at once, on {psutil.cpu_count()} cores: {len(problems)} errors")
    print(
        f"  every server was up after {admitted - began:.0f} s, and every lesson run {finished - admitted:.0f} s later"
    )
    print(f"  each learner: median {statistics.median(peaks):.0f} MiB, most {max(peaks):.0f} MiB")
    print(
        f"  everything, with the hub and its proxy, and shared pages counted once: {in_all / MIB:.0f} MiB", flush=True
    )
    if max(peaks) > EACH_IN_A_CLASS:
        problems.append(f"A learner took {max(peaks):.0f} MiB, and the target is {EACH_IN_A_CLASS}.")
    return problems


def run_alone(hub: Hub, lessons: list[Path]) -> list[str]:
    learner, problems, peaks = hub.admit("learner-alone"), [], {}
    print("Each lesson alone, with its server:")
    for lesson in lessons:
        with learner.lesson(f"{LEARNERS_FOLDER}/{lesson.name}") as result:
            problems += result
            peaks[lesson.stem] = peak_mib(learner)
        print(f"  {peaks[lesson.stem]:4.0f} MiB  {lesson.stem}", flush=True)
    heaviest = max(peaks, key=peaks.__getitem__)
    print(f"The heaviest is {heaviest}, at {peaks[heaviest]:.0f} MiB.")
    if peaks[heaviest] >= HEAVIEST_LESSON:
        problems.append(f"{heaviest} took {peaks[heaviest]:.0f} MiB, and the target is under {HEAVIEST_LESSON}.")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=30, help="default: 30, which needs about 7 GiB")
    parser.add_argument("--lesson", default="tour", help="the one that the class runs (default: tour)")
    parser.add_argument("--alone", nargs="+", metavar="LESSON", help="those to run alone (default: all)")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("this reads memory from /proc, so it needs Linux")
    if not any(shutil.which("configurable-http-proxy", path=path) for path in (None, Path(sys.executable).parent)):
        parser.error("configurable-http-proxy is not installed; `make classroom` installs it")
    room = min(100, psutil.virtual_memory().available // (EACH_IN_A_CLASS * MIB))  # The hub starts 100 at a time.
    if not 1 <= options.accounts <= room:
        parser.error(f"on this machine, --accounts can be from 1 to {room}")
    try:
        lesson = find_lesson(options.lesson)
        alone = [find_lesson(name) for name in options.alone] if options.alone else lesson_paths()
    except FileNotFoundError as error:
        parser.error(str(error))

    with tempfile.TemporaryDirectory() as folder, local_hub(Path(folder)) as hub:
        problems = run_class(hub, lesson, options.accounts) + run_alone(hub, alone)
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
