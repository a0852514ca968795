import torch
from torch import autograd, nn

torch.manual_seed(34)
critic = nn.Sequential(nn.Linear(2, 32), nn.Softplus(), nn.Linear(32, 1, bias=False))
shift = nn.Parameter(torch.zeros(2))
opt_c = torch.optim.Adam(critic.parameters(), lr=0.01, betas=(0.0, 0.9))
opt_s = torch.optim.SGD([shift], lr=0.04)


def penalty(real, fake):
    mix = torch.rand(len(real), 1)
    between = (mix * real + (1 - mix) * fake).requires_grad_(True)
    slope, = autograd.grad(critic(between).sum(), between, create_graph=True)
    return (slope.norm(dim=1) - 1).clamp(min=0).pow(2).mean()


for outer in range(80):
    for _ in range(3):
        real = torch.randn(40, 2) + torch.tensor([2.0, 1.0])
        fake = torch.randn(40, 2) + shift.detach()
        loss_c = critic(fake).mean() - critic(real).mean() + 10 * penalty(real, fake)
        opt_c.zero_grad()
        loss_c.backward()
        opt_c.step()
    opt_s.zero_grad()
    (-critic(torch.randn(40, 2) + shift).mean()).backward()
    opt_s.step()
print("learned shift", shift.tolist())
