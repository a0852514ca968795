import torch
from torch import nn

torch.manual_seed(53)
species = torch.arange(90) % 5
songs = torch.randn(5, 10)[species] + 0.6 * torch.randn(90, 10)
project = nn.Linear(10, 3, bias=False)
opt = torch.optim.SGD(project.parameters(), lr=0.1, momentum=0.5)


def distances(e):
    return (e.unsqueeze(0) - e.unsqueeze(1)).pow(2).sum(2).clamp_min(1e-9).sqrt()


for step in range(120):
    pick = torch.randperm(90)[:30]
    d = distances(project(songs[pick]))
    alike = species[pick].view(-1, 1) == species[pick]
    loss = torch.where(alike, d ** 2, torch.relu(2 - d) ** 2).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()

with torch.no_grad():
    d = distances(project(songs))
    d.fill_diagonal_(float("inf"))
    print("nearest neighbour accuracy", (species[d.argmin(1)] == species).float().mean().item())
