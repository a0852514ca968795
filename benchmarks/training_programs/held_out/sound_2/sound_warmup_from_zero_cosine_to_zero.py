import math

import torch

torch.manual_seed(8)
TOTAL, WARMUP = 120, 20
x = torch.rand(256, 2) * 4 - 2
y = (x[:, :1] ** 2 - x[:, 1:]).tanh()
net = torch.nn.Sequential(torch.nn.Linear(2, 24), torch.nn.SiLU(), torch.nn.Linear(24, 1))
optimizer = torch.optim.AdamW(net.parameters(), lr=0.0)


def rate(step):
    if step < WARMUP:
        return 0.04 * step / WARMUP
    return 0.02 * (1 + math.cos(math.pi * (step - WARMUP) / (TOTAL - WARMUP)))


for step in range(TOTAL + 1):
    for group in optimizer.param_groups:
        group["lr"] = rate(step)
    rows = torch.randint(256, (64,))
    loss = torch.nn.functional.mse_loss(net(x[rows]), y[rows])
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if step % 30 == 0:
        print(f"step {step} lr {rate(step):.5f} loss {loss.item():.4f}")
