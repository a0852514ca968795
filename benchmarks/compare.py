"""Time tensorkit, PyTorch, MyGrad and bare NumPy in turns, on one thread.

    python benchmarks/compare.py [--gpu | --calls]

Each ratio is the median over many rounds, so a busy moment harms all sides alike.
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy and PyTorch start

import everyday_calls
import numpy as np
import torch
import workloads

import tensorkit

HAS_MYGRAD = importlib.util.find_spec("mygrad") is not None
# getrusage would count the memory of the process that started this one.
PRINT_PEAK = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def timer(code, seconds=0.02, **names):
    """A function that gives the seconds that one run takes, over about `seconds` of them."""
    exec(code.setup, names)
    clock = timeit.Timer(code.timed, globals=names)
    clock.timeit(5)  # warms up, which on a GPU compiles the kernels
    count = max(1, round(seconds / (clock.timeit(5) / 5)))
    return lambda: clock.timeit(count) / count


def timers(work, device):
    found = {"tensorkit": timer(work.torch, torch=tensorkit, device=device)}
    found["PyTorch"] = timer(work.torch, torch=torch, device=device)
    if work.mygrad and HAS_MYGRAD:
        found["MyGrad"] = timer(work.mygrad, mg=importlib.import_module("mygrad"), np=np)
    if work.numpy:
        found["NumPy"] = timer(work.numpy, np=np)
    return found


def print_row(name, rounds, target, scale=1e6, unit="us"):
    """`rounds` has a figure for each library, for each round."""

    def ratio(library):
        is_there = library in rounds[0]
        return f"{statistics.median(each[library] / each['PyTorch'] for each in rounds):.2f}" if is_there else ""

    theirs = f"{statistics.median(each['PyTorch'] for each in rounds) * scale:,.1f} {unit}"
    cells = name, theirs, ratio("tensorkit"), target or "", ratio("MyGrad"), ratio("NumPy")
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def everyday_ratios():
    """For each call, PyTorch's seconds and tensorkit's multiple of them."""
    for calls in everyday_calls.CALLS.values():
        for call in map(str.strip, calls.strip().splitlines()):
            code = workloads.Code(everyday_calls.SETUP, call)
            ours, theirs = (timer(code, 0.002, torch=library) for library in (tensorkit, torch))
            rounds = [(ours(), theirs()) for _ in range(21)]
            yield call, statistics.median(b for _, b in rounds), statistics.median(a / b for a, b in rounds)


def print_everyday(each_call):
    calls, seconds, ratios = zip(*everyday_ratios(), strict=True)
    worst = ratios.index(max(ratios))
    rows = [(f"`{call}`", *figures, "") for call, *figures in zip(calls, seconds, ratios, strict=True) if each_call]
    means = map(statistics.geometric_mean, (seconds, ratios))
    rows.append((f"{len(calls)} everyday calls on small tensors: geometric mean", *means, 1.5))
    rows.append((f"The worst of them, `{calls[worst]}`", seconds[worst], ratios[worst], 8))
    for name, theirs, ratio, target in rows:
        print(f"| {name} | {theirs * 1e6:,.1f} us | {ratio:.2f} | {target} | | |", flush=True)


def start_up(code, cache):
    """Seconds, and on Linux the peak memory in KiB."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", code + PRINT_PEAK * (sys.platform == "linux")], env=environment
    )
    return time.perf_counter() - start, int(peak or 0)


def print_start_up():
    programs = {name: code for name, code in workloads.START_UP.items() if HAS_MYGRAD or name != "MyGrad"}
    with tempfile.TemporaryDirectory() as cache:
        # The first round compiles every library to bytecode, as installing one does.
        _, *rounds = [{name: start_up(code, cache) for name, code in programs.items()} for _ in range(8)]
    seconds, peaks = ([{name: each[name][part] for name in each} for each in rounds] for part in (0, 1))
    print_row("Start Python, import, one backward: time", seconds, workloads.START_UP_TARGET, 1e3, "ms")
    if sys.platform == "linux":
        print_row("The same: peak memory", peaks, workloads.START_UP_TARGET, 1 / 1024, "MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--gpu", action="store_true", help="time training steps on a real GPU instead")
    modes.add_argument("--calls", action="store_true", help="time only the everyday calls, and list each one")
    options = parser.parse_args()
    on_gpu = options.gpu
    if on_gpu:
        tensorkit.cuda.simulate(False)
        if not (tensorkit.cuda.is_available() and torch.cuda.is_available()):
            sys.exit("This needs a real GPU, CuPy, and a CUDA build of PyTorch.")
    print("| Work | PyTorch | tensorkit | Target | MyGrad | Bare NumPy |\n|---|---|---|---|---|---|")
    if not on_gpu:
        print_everyday(options.calls)
    if options.calls:
        return
    for name, work in (workloads.ON_GPU if on_gpu else workloads.ON_CPU).items():
        runs = timers(work, "cuda" if on_gpu else "cpu")
        print_row(name, [{library: run() for library, run in runs.items()} for _ in range(51)], work.target)
    if not on_gpu:
        print_start_up()
        if not HAS_MYGRAD:
            print("\nMyGrad is not installed, so its column is empty.")


if __name__ == "__main__":
    main()
