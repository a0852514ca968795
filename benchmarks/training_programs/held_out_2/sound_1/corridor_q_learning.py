import copy

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(35)
CELLS = 6
online = nn.Sequential(nn.Linear(CELLS, 32), nn.ReLU(), nn.Linear(32, 2))
target = copy.deepcopy(online)
opt = torch.optim.Adam(online.parameters(), lr=5e-3)


def encode(cell):
    return F.one_hot(cell, CELLS).float()


for step in range(300):
    s = torch.randint(CELLS - 1, (32,))
    a = torch.randint(2, (32,))
    s2 = (s + 2 * a - 1).clamp(0, CELLS - 1)
    done = (s2 == CELLS - 1).float()
    wanted = done + 0.9 * (1 - done) * target(encode(s2)).max(1).values.detach()
    q = online(encode(s)).gather(1, a[:, None]).squeeze(1)
    loss = F.smooth_l1_loss(q, wanted)
    opt.zero_grad()
    loss.backward()
    opt.step()
    if step % 25 == 24:
        target.load_state_dict(online.state_dict())

with torch.no_grad():
    print("policy", online(encode(torch.arange(CELLS - 1))).argmax(1).tolist())
