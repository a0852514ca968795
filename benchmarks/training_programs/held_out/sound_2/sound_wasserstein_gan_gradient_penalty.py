import torch
from torch import nn

torch.manual_seed(3)
G = nn.Sequential(nn.Linear(3, 16), nn.LeakyReLU(0.2), nn.Linear(16, 2))
D = nn.Sequential(nn.Linear(2, 24), nn.Softplus(), nn.Linear(24, 1, bias=False))
g_opt = torch.optim.Adam(G.parameters(), lr=4e-3, betas=(0.5, 0.9))
d_opt = torch.optim.Adam(D.parameters(), lr=1e-2, betas=(0.5, 0.9))


def penalty(real, fake):
    mix = torch.lerp(real, fake, torch.rand(len(real), 1)).requires_grad_()
    slope, = torch.autograd.grad(D(mix).sum(), mix, create_graph=True)
    return (slope.norm(dim=1) - 1).clamp(min=0).square().mean()


for step in range(60):
    for _ in range(3):
        real = torch.tensor([1.5, -1.0]) + 0.3 * torch.randn(48, 2)
        fake = G(torch.randn(48, 3)).detach()
        d_opt.zero_grad()
        (D(fake).mean() - D(real).mean() + 5 * penalty(real, fake)).backward()
        d_opt.step()
    g_opt.zero_grad()
    (-D(G(torch.randn(48, 3))).mean()).backward()
    g_opt.step()
with torch.no_grad():
    print("generated mean", G(torch.randn(500, 3)).mean(0).tolist())
