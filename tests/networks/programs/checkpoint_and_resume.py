"""Saving a model, an optimizer and a schedule, and carrying on."""

import copy
import io

import torch
from torch import nn, optim

torch.manual_seed(0)


def make():
    return nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Linear(4, 1))


m = make()
opt = optim.Adam(m.parameters())
sched = optim.lr_scheduler.CosineAnnealingLR(opt, T_max=10)
X = torch.randn(8, 3)


def step(m, opt, sched):
    opt.zero_grad()
    loss = (m(X) - X[:, :1]).square().mean()
    loss.backward()
    opt.step()
    sched.step()
    return loss


loss = step(m, opt, sched)
print(loss)

for k in m.state_dict():
    print(k, "\t", m.state_dict()[k].size())

print(opt.state_dict()["param_groups"])

f = io.BytesIO()
torch.save(
    {
        "epoch": 1,
        "model": m.state_dict(),
        "opt": opt.state_dict(),
        "sched": sched.state_dict(),
        "loss": loss,
        "rng": torch.get_rng_state(),
    },
    f,
)
f.seek(0)
c = torch.load(f, map_location=torch.device("cpu"), weights_only=True)
print(c["loss"], c["epoch"])

m2 = make()
o2 = optim.Adam(m2.parameters())
s2 = optim.lr_scheduler.CosineAnnealingLR(o2, T_max=10)
m2.load_state_dict(c["model"])
o2.load_state_dict(c["opt"])
s2.load_state_dict(c["sched"])
print(step(m2, o2, s2), step(m, opt, sched))

print(nn.Sequential(nn.Linear(3, 4)).load_state_dict(c["model"], strict=False))

best = copy.deepcopy(m)
best.requires_grad_(False)
best[2] = nn.Linear(4, 2)
print([p.requires_grad for p in best.parameters()])

o = optim.SGD(m.parameters(), 0.1)
s = optim.lr_scheduler.OneCycleLR(o, 0.5, total_steps=10)
o.step()
s.step()
print(s.get_last_lr())
