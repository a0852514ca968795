import torch
from torch import nn

torch.manual_seed(33)
G = nn.Sequential(nn.Linear(3, 24), nn.LeakyReLU(0.2), nn.Linear(24, 2))
D = nn.Sequential(nn.Linear(2, 24), nn.LeakyReLU(0.2), nn.Linear(24, 1), nn.Sigmoid())
g_opt = torch.optim.Adam(G.parameters(), 3e-3, betas=(0.5, 0.99))
d_opt = torch.optim.Adam(D.parameters(), 3e-3, betas=(0.5, 0.99))
bce = nn.BCELoss()
ones, zeros = torch.ones(48, 1), torch.zeros(48, 1)

for it in range(250):
    real = 0.5 * torch.randn(48, 2) + torch.tensor([1.5, -1.0])
    fake = G(torch.randn(48, 3))

    D.zero_grad()
    bce(D(real), ones).backward()
    bce(D(fake.detach()), zeros).backward()
    d_opt.step()

    G.zero_grad()
    g_loss = bce(D(fake), ones)
    g_loss.backward()
    g_opt.step()

with torch.no_grad():
    print("generated mean", G(torch.randn(500, 3)).mean(0).tolist())
