import itertools

import torch
from torch import nn

torch.manual_seed(56)
xs = torch.randn(240, 3)
ys = (xs[:, 0] * xs[:, 1]).unsqueeze(-1)


def trial(width, lr):
    net = nn.Sequential(nn.Linear(3, width), nn.Tanh(), nn.Linear(width, 1))
    opt = torch.optim.Adam(net.parameters(), lr=lr)
    for _ in range(70):
        opt.zero_grad()
        nn.functional.mse_loss(net(xs[:180]), ys[:180]).backward()
        opt.step()
    with torch.no_grad():
        return nn.functional.mse_loss(net(xs[180:]), ys[180:]).item(), net


results = {cfg: trial(*cfg) for cfg in itertools.product([4, 24], [1e-3, 1e-2, 5e-2])}
for cfg, (error, _) in sorted(results.items(), key=lambda kv: kv[1][0]):
    print(cfg, round(error, 4))
