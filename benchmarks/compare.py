"""Time the same code on tensorkit and on PyTorch, in turns, on one thread: python benchmarks/compare.py [--gpu]

Each figure is the median of the ratios from many rounds, so a busy moment harms both sides alike.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
import timeit

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy and PyTorch start

import torch

import tensorkit

NET = """
model = torch.nn.Sequential(torch.nn.Linear({0}, {1}), torch.nn.ReLU(), torch.nn.Linear({1}, 10)).to(device)
x, y = torch.randn({2}, {0}).to(device), torch.randint(10, ({2},)).to(device)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
"""
STEP = "optimizer.zero_grad(); torch.nn.functional.cross_entropy(model(x), y).backward(); optimizer.step()"
WAIT = "; torch.cuda.synchronize()"

# For each: the set-up, and what is timed.
ON_CPU = {
    "Add two 5×6 tensors": ("a, b = torch.rand(5, 6), torch.rand(5, 6)", "a + b"),
    "150 small operations, forward and backward": (
        "x, y = torch.rand(5, 6, requires_grad=True), torch.rand(5, 6, requires_grad=True)",
        "z = x\nfor _ in range(50): z = (z * x + y).tanh()\nz.sum().backward()",
    ),
    "x[1:, ::2]": ("x = torch.rand(5, 6)", "x[1:, ::2]"),
    "SGD step, 64→48→10, batch 32": (NET.format(64, 48, 32), STEP),
    "SGD step, 784→512→10, batch 256": (NET.format(784, 512, 256), STEP),
}
ON_GPU = {
    "SGD step, 64→32→10, batch 32": (NET.format(64, 32, 32), STEP + WAIT),
    "SGD step, 1024→4096→10, batch 8192": (NET.format(1024, 4096, 8192), STEP + WAIT),
}


def timer(library, setup, statement, device):
    """A function that gives the seconds that one run takes, over about 20 ms of them."""
    names = {"torch": library, "device": device}
    exec(setup, names)
    clock = timeit.Timer(statement, globals=names)
    clock.timeit(5)  # warms up, which on a GPU compiles the kernels
    count = max(1, round(0.02 / (clock.timeit(5) / 5)))
    return lambda: clock.timeit(count) / count


def import_timer(name):
    def run():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", f"import {name}"], check=True)
        return time.perf_counter() - start

    run()  # so that compiled files exist
    return run


def report(name, ours, theirs, rounds):
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    ratio = statistics.median(mine / other for mine, other in pairs)
    here, there = (statistics.median(side) * 1e6 for side in zip(*pairs, strict=True))
    print(f"| {name} | {here:,.1f} us | {there:,.1f} us | {ratio:.2f} |", flush=True)


def long_chains():
    for length in (100_000, 1_000_000):
        start, y = time.perf_counter(), tensorkit.ones(1, requires_grad=True)
        for _ in range(length):
            y = y * 1.0
        y.backward()
        del y
        print(f"A chain of {length:,} operations, built, run backward and freed: {time.perf_counter() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="time training steps on a real GPU instead")
    on_gpu = parser.parse_args().gpu
    if on_gpu:
        tensorkit.cuda.simulate(False)
        if not (tensorkit.cuda.is_available() and torch.cuda.is_available()):
            sys.exit("This needs a real GPU, CuPy, and a CUDA build of PyTorch.")
    print("| Work | tensorkit | PyTorch | Ratio |\n|---|---|---|---|")
    for name, code in (ON_GPU if on_gpu else ON_CPU).items():
        report(name, *(timer(each, *code, "cuda" if on_gpu else "cpu") for each in (tensorkit, torch)), rounds=51)
    if not on_gpu:
        report("Start Python and import", import_timer("tensorkit"), import_timer("torch"), rounds=5)
        long_chains()


if __name__ == "__main__":
    main()
