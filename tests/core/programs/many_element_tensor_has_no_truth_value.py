"""A many-element tensor has no truth value, and sets and dicts compare tensors by identity."""

import torch

first, second = torch.tensor([1, 2]), torch.tensor([1, 2])
try:
    bool(first == second)
    print("no error")
except Exception as e:
    print(type(e).__name__, "more than one value" in str(e))
try:
    found = second in [first]
    print("no error")
except Exception as e:
    print(type(e).__name__, "more than one value" in str(e))
print(first in [first], torch.equal(first, second), bool(torch.tensor([[0]])))
labels = torch.tensor([7, 7, 7])
print(len(set(labels)), len(set(labels.tolist())), labels[0] in {7: "seven"})
