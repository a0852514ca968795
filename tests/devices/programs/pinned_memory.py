"""Pinning copies a CPU tensor into page-locked memory; it stays a CPU tensor."""

import torch

x = torch.tensor([1.0, 2.0])
p = x.pin_memory()
print(x.is_pinned(), p.is_pinned(), p.device, p.pin_memory() is p, p[1:].is_pinned(), (p + 1).is_pinned())
p[0] = 5
print(x, p, torch.tensor([1, 2], pin_memory=True).is_pinned())
g = p.to("cuda", non_blocking=True)
torch.cuda.synchronize()
print(g)
