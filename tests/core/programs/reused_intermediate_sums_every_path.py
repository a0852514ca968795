"""A reused intermediate collects all its gradient before passing it on, and is visited once."""

import torch

seed = torch.tensor(3.0, requires_grad=True)
shared = seed * seed
(shared * seed + shared * 2 + shared).backward()
print(seed.grad)
seed.grad = None
value = seed
for _ in range(40):
    value = (value + value) * 0.5
value.backward()
print(seed.grad)
