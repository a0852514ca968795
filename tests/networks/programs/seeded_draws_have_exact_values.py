"""Seeded draws have exact values, and randn changes method from sixteen elements up."""

import torch

for draw in (torch.rand, torch.randn):
    for count in (15, 16):
        torch.manual_seed(77)
        print(count, draw(count)[:3])
torch.manual_seed(77)
print(torch.randint(0, 50, (5,)), torch.randperm(6))
torch.manual_seed(77)
print(torch.nn.Linear(3, 1).weight)
