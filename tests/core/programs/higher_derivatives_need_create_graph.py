"""Differentiating a gradient needs create_graph, and autograd.grad leaves .grad untouched."""

import torch

t = torch.tensor(1.5, requires_grad=True)
(plain,) = torch.autograd.grad(t**4, t, retain_graph=True)
print(plain)
try:
    torch.autograd.grad(plain, t)
    print("no error")
except Exception as e:
    print(type(e).__name__, "does not require grad" in str(e))
current = t**4
for _ in range(4):
    (current,) = torch.autograd.grad(current, t, create_graph=True)
    print(round(current.item(), 4), current.requires_grad)
print(t.grad)
