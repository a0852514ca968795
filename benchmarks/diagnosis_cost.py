"""What a diagnosis adds to a training run, in time and in memory.

    python benchmarks/diagnosis_cost.py

The time is CPU time on one thread, and includes the checks. A plain and a diagnosed run keep in step in two
processes, so that a busy machine slows both alike. Each ratio is the median of three such pairs.
"""

import contextlib
import gc
import importlib
import itertools
import multiprocessing
import os
import statistics
import time
import tracemalloc

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy and PyTorch start

from tensorkit import explain

STEPS, STRIDE = 10_000, 100


def with_modules(torch, steps):
    nn = torch.nn
    x, y = torch.randn(32, 64), torch.randint(10, (32,))
    model = nn.Sequential(nn.Linear(64, 48), nn.ReLU(), nn.Linear(48, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
        yield


def with_a_loader(torch, steps):
    nn, data = torch.nn, torch.utils.data
    loader = data.DataLoader(data.TensorDataset(torch.randn(640, 64), torch.randint(10, (640,))), 32, shuffle=True)
    model = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, 10))
    optimizer = torch.optim.Adam(model.parameters())
    epochs = itertools.chain.from_iterable(itertools.repeat(loader))
    for x, y in itertools.islice(epochs, steps):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
        yield


def by_hand(torch, steps):
    x, y = torch.randn(32, 64), torch.randn(32, 1)
    weights = [(torch.randn(shape) / 8).requires_grad_() for shape in [(64, 48), (48, 1)]]
    for _ in range(steps):
        (((x @ weights[0]).tanh() @ weights[1] - y) ** 2).mean().backward()
        with torch.no_grad():
            for each in weights:
                each -= 0.01 * each.grad
                each.grad = None
        yield


def run_in_step(train, library, is_diagnosed, partner, results):
    torch = importlib.import_module(library)
    with explain.diagnose(library=library):  # This imports whatever either run will need.
        list(train(torch, 3))
    list(train(torch, 1000))
    for _ in range(3):
        torch.manual_seed(0)
        start = time.process_time()
        with explain.diagnose(library=library) if is_diagnosed else contextlib.nullcontext():
            for step, _ in enumerate(train(torch, STEPS)):
                if step % STRIDE == 0:
                    partner.send(None)
                    partner.recv()
        results.put((is_diagnosed, time.process_time() - start))


def seconds_and_ratio(train, library):
    results, ends = multiprocessing.Queue(), multiprocessing.Pipe()
    for is_diagnosed in False, True:
        multiprocessing.Process(
            target=run_in_step, args=(train, library, is_diagnosed, ends[is_diagnosed], results)
        ).start()
    times = {False: [], True: []}
    for _ in range(6):
        is_diagnosed, seconds = results.get()
        times[is_diagnosed].append(seconds)
    ratios = [diagnosed / plain for plain, diagnosed in zip(times[False], times[True], strict=True)]
    return statistics.median(times[False]), statistics.median(ratios)


def mib_kept(train, torch, steps):
    gc.collect()
    tracemalloc.start()
    with explain.diagnose(library=torch.__name__) as report:
        for _ in train(torch, steps):
            pass
    assert not report.findings
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main():
    loops = {
        "64→128→10 with a DataLoader and Adam": with_a_loader,
        "64→48→10 with SGD, on one batch": with_modules,
        "64→48→1, updated by hand": by_hand,
    }
    print(f"| Loop | Library | {STEPS:,} steps alone | Diagnosed |")
    print("|---|---|--:|--:|")
    for title, train in loops.items():
        for library in "torch", "tensorkit":
            list(train(importlib.import_module(library), 3))
            alone, ratio = seconds_and_ratio(train, library)
            print(f"| {title} | {library} | {alone:.1f} s | {ratio:.2f} |", flush=True)
    for steps in 1000, STEPS, 4 * STEPS:
        mib = mib_kept(by_hand, importlib.import_module("torch"), steps)
        print(f"Python's peak memory in {steps:,} diagnosed steps: {mib:.1f} MiB", flush=True)


if __name__ == "__main__":
    main()
