from copy import deepcopy

import torch
from torch import nn

torch.manual_seed(12)
alpha_bar = torch.cumprod(1 - torch.linspace(0.01, 0.3, 20), 0)
net = nn.Sequential(nn.Linear(3, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU(), nn.Linear(32, 2))
ema = deepcopy(net).requires_grad_(False)
optimizer = torch.optim.Adam(net.parameters(), lr=0.01)


def noise_loss(model, n):
    clean = torch.randn(n, 1).sign() * torch.tensor([1.0, -1.0]) + 0.1 * torch.randn(n, 2)
    t = torch.randint(20, (n, 1))
    noise = torch.randn(n, 2)
    noisy = alpha_bar[t].sqrt() * clean + (1 - alpha_bar[t]).sqrt() * noise
    return (model(torch.cat([noisy, t / 20], 1)) - noise).square().mean()


for step in range(130):
    optimizer.zero_grad()
    noise_loss(net, 64).backward()
    optimizer.step()
    for slow, fast in zip(ema.parameters(), net.parameters()):
        slow.lerp_(fast.detach(), 0.08)
print("averaged model loss", noise_loss(ema, 1000).item())
