"""How long AttentionView takes to make and display, and how much it sends: `python benchmarks/attention_view.py`."""

import importlib.util
import json
import time

import tensorkit
from tensorkit_widgets import AttentionView

SIZES = [(2, 4, 8), (4, 4, 32), (12, 12, 512)]  # Layers, heads and tokens.
HEAD_FEATURES = 16


def written_by_hand(torch, layers, heads, tokens):
    nn, width = torch.nn, heads * HEAD_FEATURES
    future = torch.ones(tokens, tokens).triu(1).bool()

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.project = nn.LayerNorm(width), nn.Linear(width, 3 * width)
            self.network = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))

        def forward(self, x):
            q, k, v = self.project(self.norm(x)).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
            weights = (q @ k.mT / HEAD_FEATURES**0.5).masked_fill(future, float("-inf")).softmax(-1)
            x = x + (weights @ v).transpose(1, 2).flatten(2)
            return x + self.network(x)

    return nn.Sequential(*[Block() for _ in range(layers)]), torch.randn(1, tokens, width)


def built_in(torch, layers, heads, tokens):
    width = heads * HEAD_FEATURES
    layer = torch.nn.TransformerEncoderLayer(width, heads, width, batch_first=True)
    return torch.nn.TransformerEncoder(layer, layers).eval(), torch.randn(1, tokens, width)


def weights_alone(torch, layers, heads, tokens):
    return [[torch.randn(1, heads, tokens, tokens).softmax(-1) for _ in range(layers)]]


def measure(arguments, tokens):
    times = []
    for _ in range(7 if tokens < 100 else 1):
        start = time.process_time()
        view = AttentionView(*arguments, tokens=[f"word{number}" for number in range(tokens)])
        view._repr_mimebundle_()
        times.append(time.process_time() - start)
    return f"{1000 * min(times):,.0f} ms, {len(json.dumps(view._panel)) / 1000:,.0f} kB"


def main():
    libraries = [tensorkit]
    if importlib.util.find_spec("torch"):
        libraries.append(importlib.import_module("torch"))
    for library in libraries:
        library.manual_seed(0)
        for make in weights_alone, written_by_hand, built_in:
            figures = [measure(make(library, *size), size[2]) for size in SIZES]
            print(f"| {library.__name__}, {make.__name__.replace('_', ' ')} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
