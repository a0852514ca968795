"""One format is chosen for a whole tensor from its range, and long tensors are shortened."""

import torch

print(torch.tensor([0.5, 400.0]))
print(torch.tensor([0.5, 600.0]))
print(torch.tensor([0.00003]))
print(torch.tensor([2.0, float("nan"), -float("inf")]))
print(torch.arange(1500))
print(torch.zeros(0, 3), torch.tensor([], dtype=torch.int64))
print(torch.arange(20.0) / 8)
torch.set_printoptions(sci_mode=False)
print(torch.tensor([0.5, 600.0]))
