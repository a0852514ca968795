"""Each backward over a retained graph adds the same amount, because inner gradients start afresh."""

import torch

width = torch.tensor(2.0, requires_grad=True)
inner = width * 3
inner.retain_grad()
outer = (inner + 1) * inner
for _ in range(3):
    outer.backward(retain_graph=True)
    print(width.grad, inner.grad)
