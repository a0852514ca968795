import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(36)
items = torch.randn(256, 12)
embed = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Linear(32, 16))
opt = torch.optim.Adam(embed.parameters(), lr=5e-3)


def nt_xent(a, b, temperature=0.2):
    n = a.size(0)
    z = F.normalize(torch.cat([a, b]), dim=1)
    sim = z @ z.T / temperature
    sim = sim.masked_fill(torch.eye(2 * n, dtype=torch.bool), -torch.inf)
    partner = torch.arange(2 * n).roll(n)
    return F.cross_entropy(sim, partner)


for step in range(150):
    batch = items[torch.randperm(256)[:32]]
    left, right = (embed(batch + 0.3 * torch.randn_like(batch)) for _ in range(2))
    loss = nt_xent(left, right)
    opt.zero_grad()
    loss.backward()
    opt.step()
    if step % 50 == 0:
        print(step, loss.item())
