import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(59)
label = torch.randint(2, (256,))
point = torch.randn(256, 6) + (2 * label[:, None] - 1) * 0.7
guard = nn.Sequential(nn.Linear(6, 24), nn.ReLU(), nn.Linear(24, 2))
opt = torch.optim.SGD(guard.parameters(), lr=0.1)


def perturb(x, y, eps=0.2):
    x = x.clone().requires_grad_(True)
    F.cross_entropy(guard(x), y).backward()
    return (x + eps * x.grad.sign()).detach()


for epoch in range(20):
    for x, y in zip(point.chunk(4), label.chunk(4)):
        nudged = perturb(x, y)
        opt.zero_grad()
        loss = 0.5 * (F.cross_entropy(guard(x), y) + F.cross_entropy(guard(nudged), y))
        loss.backward()
        opt.step()

robust = guard(perturb(point, label)).argmax(1) == label
print("robust accuracy", robust.float().mean().item())
