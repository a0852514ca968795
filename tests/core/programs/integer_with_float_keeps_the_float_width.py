"""Mixing int64 with a float keeps that float's width, so large integers lose digits unlike in NumPy."""

import numpy as np
import torch

big = torch.tensor([20000001])
print((big + torch.zeros(1)).dtype, (big.numpy() + np.zeros(1, dtype=np.float32)).dtype)
print((big + torch.zeros(1)).long(), (big + 0.0).long(), (big.double() + 0.0).long())
print((torch.tensor([3]) * torch.ones(1, dtype=torch.float16)).dtype)
print(torch.sub(7.25, torch.tensor(5)))
print(torch.tensor([True, False]) + True, torch.tensor([True, False]) + 1)
