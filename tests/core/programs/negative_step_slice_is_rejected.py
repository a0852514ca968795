"""A negative slice step is an error, and flip returns a copy instead of a view."""

import torch

steps = torch.tensor([4, 9, 16, 25])
try:
    steps[::-1]
    print("no error")
except Exception as e:
    print(type(e).__name__, "step must be greater than zero" in str(e))
mirrored = steps.flip(0)
mirrored[0] = 0
print(mirrored, steps)
