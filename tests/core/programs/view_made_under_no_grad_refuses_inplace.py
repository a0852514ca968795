"""A view of a tracked tensor taken under no_grad cannot be edited in place once grad is back on."""

import torch

hidden = torch.tensor([2.0, 4.0, 8.0], requires_grad=True) * 3
with torch.no_grad():
    tail = hidden[1:]
    fresh = hidden + 1
print(tail.requires_grad, tail.grad_fn is None, fresh.requires_grad)
try:
    tail.mul_(2)
    print("no error")
except Exception as e:
    print(type(e).__name__, "created in no_grad mode" in str(e))
print(hidden)
