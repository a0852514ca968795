"""Assigning through a mask and then another index writes into a temporary copy."""

import torch

stock = torch.tensor([[3, 8], [5, 1], [9, 6]])
chosen = torch.tensor([True, False, True])
stock[chosen][:, 1] = 0
print(stock)
stock[:, 1][chosen] = 0
print(stock)
stock[chosen, 0] = -2
print(stock)
