"""How long ModelView takes, from the call to the output that a notebook stores, and how much memory it needs on meta.

    python benchmarks/model_view.py

Each time is the best of three, in CPU time on one thread.
"""

import os
import runpy
import time
import tracemalloc
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy and PyTorch start

import torch as pytorch

import tensorkit
from tensorkit_widgets import ModelView

gpt = runpy.run_path(str(Path(__file__).parents[1] / "tests/explain/model/models.py"))["gpt"]


def encoder(torch):
    layer = torch.nn.TransformerEncoderLayer(128, 4, 512, batch_first=True)
    return torch.nn.TransformerEncoder(layer, 12), torch.randn(2, 32, 128)


def gpt2_on_meta(torch):
    with torch.device("meta"):
        return gpt(torch, width=768, heads=12, words=50257, batch=8, length=1024)


MODELS = {
    "A GPT of 12 layers and width 32, on 2 × 10 tokens": gpt,
    "The same with width 256, on 2 × 64 tokens": lambda torch: gpt(torch, width=256, words=5000, length=64),
    "`nn.TransformerEncoder` of 12 layers and width 128, on 2 × 32 tokens": encoder,
    "GPT-2's sizes on `meta`, on 8 × 1,024 tokens": gpt2_on_meta,
}


def seconds(arguments):
    start = time.process_time()
    ModelView(*arguments)._repr_mimebundle_()
    return time.process_time() - start


if __name__ == "__main__":
    for name, make in MODELS.items():
        times = [min(map(seconds, [make(torch)] * 3)) for torch in (tensorkit, pytorch)]
        print(f"| {name} | {times[0]:.2f} s | {times[1]:.2f} s |")
    tracemalloc.start()
    seconds(gpt2_on_meta(tensorkit))
    print(f"Peak of Python's and NumPy's allocations on meta: {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MiB")
