import math

import torch
from torch import nn

torch.manual_seed(31)
X = torch.randn(512, 10)
Y = X[:, :4].argmax(1)
ACCUMULATE, UPDATES, WARM = 4, 80, 15


def factor(step):
    if step < WARM:
        return step / WARM
    return 0.5 * (1 + math.cos(math.pi * (step - WARM) / (UPDATES - WARM)))


net = nn.Sequential(nn.Linear(10, 32), nn.GELU(), nn.Linear(32, 4))
opt = torch.optim.AdamW(net.parameters(), lr=0.02)
sched = torch.optim.lr_scheduler.LambdaLR(opt, factor)
for micro in range(ACCUMULATE * UPDATES):
    rows = torch.randint(512, (16,))
    loss = nn.functional.cross_entropy(net(X[rows]), Y[rows], label_smoothing=0.05)
    (loss / ACCUMULATE).backward()
    if (micro + 1) % ACCUMULATE == 0:
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        opt.step()
        sched.step()
        opt.zero_grad()
    if micro % 80 == 0:
        print(micro, loss.item())
