"""Dividing by row sums without keepdim is silently wrong for a square and an error otherwise."""

import torch

counts = torch.tensor([[1.0, 3.0], [6.0, 10.0]])
wrong = counts / counts.sum(1)
right = counts / counts.sum(1, keepdim=True)
print(wrong, wrong.sum(1))
print(right, right.sum(1))
oblong = torch.ones(2, 5)
try:
    oblong / oblong.sum(1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "must match the size of" in str(e))
