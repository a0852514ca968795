import torch
from torch import nn

torch.manual_seed(8)
dishes = torch.randn(240, 5)
stars = (3 + dishes[:, 0] - 0.6 * dishes[:, 2]).round().clamp(1, 5)

rater = nn.Sequential(nn.Linear(5, 16), nn.ELU(), nn.Linear(16, 1))
opt = torch.optim.Adam(rater.parameters(), lr=0.02)


def predict_stars(batch):
    raw = rater(batch).flatten() + 3
    return torch.round(raw)  # fix: return raw


for epoch in range(150):
    opt.zero_grad()
    cost = (predict_stars(dishes) - stars).pow(2).mean()
    cost.backward()
    opt.step()
    if epoch % 30 == 0:
        print(epoch, cost.item())
