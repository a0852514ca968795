"""Comparing uint8 with an out-of-range Python integer first wraps that integer."""

import torch

shades = torch.tensor([10, 44, 200], dtype=torch.uint8)
print(shades < 300)
print(shades == 300)
print(shades > -1)
print(shades < 300.0)
print(shades.long() < 300)
