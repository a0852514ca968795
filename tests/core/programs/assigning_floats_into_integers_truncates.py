"""Assigning a float into an integer tensor truncates silently, while += with a float is an error."""

import torch

slots = torch.zeros_like(torch.arange(3))
slots[0] = 2.9
slots[1:] = torch.tensor([-1.7, 0.6])
print(slots)
try:
    slots += 0.5
    print("no error")
except Exception as e:
    print(type(e).__name__, "can't be cast to the" in str(e))
print(slots + 0.5)
