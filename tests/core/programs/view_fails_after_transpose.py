"""Flattening a transposed tensor with view fails, while reshape and contiguous().view work."""

import torch

grid = torch.arange(10, 16).reshape(2, 3)
turned = grid.t()
print(grid.stride(), turned.stride(), turned.is_contiguous())
try:
    turned.view(-1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "view size is not compatible" in str(e))
print(turned.reshape(-1))
print(turned.contiguous().view(-1))
try:
    grid.view(4, 2)
    print("no error")
except Exception as e:
    print(type(e).__name__, "is invalid for input" in str(e))
