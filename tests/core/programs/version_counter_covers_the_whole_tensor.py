"""Writing one element invalidates saved views of other elements, because views share a version counter."""

import torch

rate = torch.tensor(1.5, requires_grad=True)
sizes = torch.ones(4)
for i in range(3):
    sizes[i + 1] = sizes[i] * rate
print(sizes)
try:
    sizes[3].backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "modified by an inplace operation" in str(e))
rate.grad = None
sizes = torch.ones(4)
for i in range(3):
    sizes[i + 1] = sizes[i].clone() * rate
sizes[3].backward()
print(rate.grad)
