"""What a diagnosis adds to a training run, in time and in memory.

    python benchmarks/diagnosis_cost.py

The time of a diagnosed run includes its checks. Each time is CPU time on one thread, and the best of five runs.
"""

import contextlib
import gc
import os
import time
import tracemalloc

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy and PyTorch start

import torch as pytorch

import tensorkit
from tensorkit import explain

STEPS = 10_000


def with_modules(torch, steps):
    nn = torch.nn
    x, y = torch.randn(32, 64), torch.randint(10, (32,))
    model = nn.Sequential(nn.Linear(64, 48), nn.ReLU(), nn.Linear(48, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()


def by_hand(torch, steps):
    x, y = torch.randn(32, 64), torch.randn(32, 1)
    weights = [(torch.randn(shape) / 8).requires_grad_() for shape in [(64, 48), (48, 1)]]
    for _ in range(steps):
        (((x @ weights[0]).tanh() @ weights[1] - y) ** 2).mean().backward()
        with torch.no_grad():
            for each in weights:
                each -= 0.01 * each.grad
                each.grad = None


def seconds(train, torch, is_diagnosed):
    torch.manual_seed(0)
    start = time.process_time()
    with explain.diagnose(library=torch.__name__) if is_diagnosed else contextlib.nullcontext():
        train(torch, STEPS)
    return time.process_time() - start


def mib_kept(train, torch, steps):
    gc.collect()
    tracemalloc.start()
    with explain.diagnose(library=torch.__name__) as report:
        train(torch, steps)
    assert not report.findings
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main():
    print(
        f"| Loop | Library | {STEPS:,} steps alone | Diagnosed | Peak at 1,000 steps | At {STEPS:,} | At {4 * STEPS:,} |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for title, train in ("64→48→10 with SGD, batch 32", with_modules), ("64→48→1, updated by hand", by_hand):
        for torch in pytorch, tensorkit:
            train(torch, 10)
            pairs = [(seconds(train, torch, False), seconds(train, torch, True)) for _ in range(5)]
            alone = min(pair[0] for pair in pairs)
            ratio = min(pair[1] for pair in pairs) / alone
            peaks = " | ".join(f"{mib_kept(train, torch, steps):.1f} MiB" for steps in (1000, STEPS, 4 * STEPS))
            print(f"| {title} | {torch.__name__} | {alone:.1f} s | {ratio:.2f} | {peaks} |", flush=True)


if __name__ == "__main__":
    main()
