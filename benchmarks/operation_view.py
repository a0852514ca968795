"""How long an OperationView takes to make, with both of its tabs and its still picture.

    python benchmarks/operation_view.py

Each figure is the least processor time of five runs, on one thread.
"""

import os
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy and PyTorch start

import torch as pytorch

import tensorkit
from tensorkit_widgets import OperationView


def calls(torch):
    nn, rand = torch.nn, torch.rand
    return {
        "softmax of (2, 3, 4)": (torch.softmax, rand(2, 3, 4), 1),
        "(4, 5) @ (5, 3)": (torch.matmul, rand(4, 5), rand(5, 3)),
        "BatchNorm2d on (2, 3, 2, 2)": (nn.BatchNorm2d(3), rand(2, 3, 2, 2)),
        "Causal attention, 4 tokens of 4": (
            lambda q, k, v: nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True),
            *rand(3, 1, 4, 4),
        ),
        "3 × 3 convolution of 5 × 5": (nn.Conv2d(1, 1, 3, padding=1), rand(1, 1, 5, 5)),
        "3 × 3 convolution of 8 × 8, to 2 channels": (nn.Conv2d(1, 2, 3, padding=1), rand(1, 1, 8, 8)),
        "3 × 3 convolution of 28 × 28, to 4 channels": (nn.Conv2d(1, 4, 3, padding=1), rand(1, 1, 28, 28)),
        "LSTM(4, 8), 20 steps": (nn.LSTM(4, 8), rand(20, 1, 4)),
    }


def milliseconds(call):
    times = []
    for _ in range(5):
        start = time.process_time()
        OperationView(*call).close()
        times.append(time.process_time() - start)
    return round(1000 * min(times))


if __name__ == "__main__":
    print("| Call | tensorkit, ms | PyTorch, ms |\n|---|--:|--:|")
    for (name, ours), theirs in zip(calls(tensorkit).items(), calls(pytorch).values(), strict=True):
        print(f"| {name} | {milliseconds(ours)} | {milliseconds(theirs)} |")
