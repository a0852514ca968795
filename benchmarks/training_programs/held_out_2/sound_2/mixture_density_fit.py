import math

import torch

torch.manual_seed(60)
waits = torch.cat([torch.randn(150) * 0.5 - 2, torch.randn(250) * 0.8 + 1.5])

means = torch.tensor([-1.0, 1.0], requires_grad=True)
log_sd = torch.zeros(2, requires_grad=True)
mix = torch.zeros(2, requires_grad=True)
opt = torch.optim.Adam([means, log_sd, mix], lr=0.05)


def log_likelihood(data):
    z = (data.unsqueeze(1) - means) / log_sd.exp()
    parts = -0.5 * z ** 2 - log_sd - 0.5 * math.log(2 * math.pi)
    return torch.logsumexp(parts + mix.log_softmax(0), dim=1).mean()


for step in range(200):
    opt.zero_grad()
    nll = -log_likelihood(waits)
    nll.backward()
    opt.step()
print("nll", nll.item(), "means", means.tolist(), "shares", mix.softmax(0).tolist())
