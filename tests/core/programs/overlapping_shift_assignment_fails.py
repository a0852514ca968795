"""Copying a slice onto an overlapping slice of the same tensor needs a clone, unlike NumPy."""

import numpy as np
import torch

recent = torch.tensor([5, 10, 15, 20, 25])
try:
    recent[2:] = recent[:3]
    print("no error")
except Exception as e:
    print(type(e).__name__, "a single memory location" in str(e))
recent[2:] = recent[:3].clone()
print(recent)
plain = np.array([5, 10, 15, 20, 25])
plain[2:] = plain[:3]
print(plain)
square = torch.tensor([[1, 2], [3, 4]])
try:
    square += square.t()
    print("no error")
except Exception as e:
    print(type(e).__name__, "a single memory location" in str(e))
