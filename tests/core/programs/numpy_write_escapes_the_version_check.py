"""Changing a saved tensor through NumPy is not detected and silently changes the gradient."""

import numpy as np
import torch

buffer = np.array([2.0, 3.0], dtype=np.float32)
weight = torch.ones(2, requires_grad=True)
total = (weight * torch.from_numpy(buffer)).sum()
buffer[:] = [70, 80]
total.backward()
print(total)
print(weight.grad)
