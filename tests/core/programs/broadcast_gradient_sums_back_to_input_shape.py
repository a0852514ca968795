"""The gradient of a broadcast input is summed back to exactly that input's shape."""

import torch

weights = torch.tensor([[1.0, 2.0, 3.0], [10.0, 20.0, 30.0]])
for shape in [(), (1,), (1, 1), (3,), (1, 3), (2, 1), (1, 2, 1)]:
    offset = torch.zeros(shape, requires_grad=True)
    ((weights + offset) * weights).sum().backward()
    print(offset.grad.shape, offset.grad.tolist())
