"""A write through .data gives a silently wrong gradient, and the same write through detach raises."""

import torch

side = torch.tensor([3.0, 5.0], requires_grad=True)
area = (side * side).sum()
side.data.fill_(100)
area.backward()
print(side.grad)
side = torch.tensor([3.0, 5.0], requires_grad=True)
area = (side * side).sum()
side.detach().fill_(100)
print(side)
try:
    area.backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "modified by an inplace operation" in str(e))
