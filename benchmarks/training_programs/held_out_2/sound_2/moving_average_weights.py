from copy import deepcopy

import torch
from torch import nn

torch.manual_seed(42)
live = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 1))
smooth = deepcopy(live).eval()
opt = torch.optim.SGD(live.parameters(), lr=0.03, momentum=0.9, nesterov=True)


def draw(n):
    z = torch.randn(n, 4)
    return z, z[:, :1].abs() - z[:, 1:2]


@torch.no_grad()
def blend(decay=0.95):
    for slow, fast in zip(smooth.parameters(), live.parameters()):
        slow.mul_(decay).add_(fast, alpha=1 - decay)


held_x, held_y = draw(200)
for step in range(1, 301):
    bx, by = draw(32)
    nn.functional.mse_loss(live(bx), by).backward()
    opt.step()
    opt.zero_grad(set_to_none=False)
    blend()
    if step % 100 == 0:
        with torch.inference_mode():
            print(step, nn.functional.mse_loss(smooth(held_x), held_y).item())
