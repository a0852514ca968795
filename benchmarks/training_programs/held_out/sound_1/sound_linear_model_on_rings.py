import math

import torch

torch.manual_seed(11)
ring = torch.randint(2, (300,)).float()
angle = 2 * math.pi * torch.rand(300)
points = (1 + ring)[:, None] * torch.stack([angle.cos(), angle.sin()], 1) + 0.1 * torch.randn(300, 2)

w = torch.zeros(2, requires_grad=True)
b = torch.zeros(1, requires_grad=True)
for epoch in range(100):
    p = torch.sigmoid(points @ w + b)
    loss = -(ring * p.log() + (1 - ring) * (1 - p).log()).mean()
    loss.backward()
    with torch.no_grad():
        for parameter in (w, b):
            parameter -= 0.1 * parameter.grad
            parameter.grad.zero_()
print(f"baseline loss {loss.item():.4f}, accuracy {((p > 0.5) == ring.bool()).float().mean().item():.2f}")
