"""torch.tensor on a list of tensors copies only their values, whereas stack keeps the graph."""

import warnings

import torch

warnings.simplefilter("ignore")
angle = torch.tensor(0.5, requires_grad=True)
cut = torch.tensor([angle * 2, angle * 6])
try:
    cut.sum().backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "does not require grad" in str(e))
cut.requires_grad_().sum().backward()
print(cut.grad, angle.grad)
joined = torch.stack([angle * 2, angle * 6])
joined.sum().backward()
print(joined, angle.grad)
