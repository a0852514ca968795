"""One step each of REINFORCE and of Q-learning."""

import copy

import torch
import torch.nn as nn
from torch.distributions import Categorical

torch.manual_seed(543)
pi = nn.Sequential(nn.Linear(4, 8), nn.Dropout(p=0.6), nn.ReLU(), nn.Linear(8, 2), nn.Softmax(dim=-1))
opt = torch.optim.Adam(pi.parameters(), lr=0.01)

logs = []
for _t in range(5):
    d = Categorical(pi(torch.rand(1, 4)))
    a = d.sample()
    logs.append(d.log_prob(a))
    print(a.item(), end=" ")

R = torch.tensor([5.0, 4, 3, 2, 1])
R = (R - R.mean()) / (R.std() + 1e-07)
loss = torch.cat([-log_prob * r for log_prob, r in zip(logs, R, strict=False)]).sum()
loss.backward()
opt.step()
print(loss, d.entropy())

q = nn.Linear(4, 2)
target = copy.deepcopy(q)
s = torch.randn(3, 4)
got = q(s).gather(1, torch.tensor([[0], [1], [1]]))
nxt = torch.zeros(3)
mask = torch.tensor((True, False, True), dtype=torch.bool)
with torch.no_grad():
    nxt[mask] = target(s[mask]).max(1).values
loss = nn.SmoothL1Loss()(got, (nxt * 0.99 + 1).unsqueeze(1))
loss.backward()
torch.nn.utils.clip_grad_value_(q.parameters(), 0.1)
print(loss, q.weight.grad)

sd = target.state_dict()
for k, v in q.state_dict().items():
    sd[k] = v * 0.1 + sd[k] * 0.9
print(target.load_state_dict(sd))
