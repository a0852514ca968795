"""backward on several outputs needs weights for them and returns one weighted sum of gradients."""

import torch

point = torch.tensor([2.0, 5.0], requires_grad=True)
outputs = torch.stack([point[0] * point[1], point[0] + point[1], point[1] ** 2])
try:
    outputs.backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "only for scalar outputs" in str(e))
try:
    outputs.backward(torch.ones(2))
    print("no error")
except Exception as e:
    print(type(e).__name__, "Mismatch in shape" in str(e))
for weights in ([1.0, 0.0, 0.0], [1.0, 1.0, 1.0], [0.0, 2.0, -1.0]):
    point.grad = None
    outputs.backward(torch.tensor(weights), retain_graph=True)
    print(point.grad)
point.grad = None
(point[:1] * 7).view(1, 1).backward()
print(point.grad)
