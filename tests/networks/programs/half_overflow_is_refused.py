"""The usual -1e9 mask does not fit float16."""

import torch

scores = torch.zeros(2, dtype=torch.half)
for attempt in (
    lambda: scores.masked_fill(torch.tensor([True, True]), -1e9).softmax(0),
    lambda: torch.full((2,), 1e6, dtype=torch.half),
    lambda: scores.clone().fill_(1e6),
    lambda: scores.clamp(min=-1e9),
):
    try:
        print(attempt())
    except RuntimeError as e:
        print(type(e).__name__, "without overflow" in str(e))
