import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(45)
templates = (torch.rand(4, 20) > 0.5).float()
pixels = torch.bernoulli(0.05 + 0.9 * templates[torch.randint(4, (256,))])


class VAE(nn.Module):
    def __init__(self):
        super().__init__()
        self.enc = nn.Sequential(nn.Linear(20, 32), nn.ReLU(), nn.Linear(32, 4))
        self.dec = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 20))

    def forward(self, x):
        mu, logvar = self.enc(x).chunk(2, dim=1)
        z = mu + torch.randn_like(mu) * (0.5 * logvar).exp()
        return self.dec(z), mu, logvar


vae = VAE()
opt = torch.optim.Adam(vae.parameters(), lr=5e-3)
for epoch in range(40):
    beta = min(1.0, epoch / 10)
    for x in torch.utils.data.DataLoader(pixels, batch_size=64, shuffle=True):
        logits, mu, logvar = vae(x)
        recon = F.binary_cross_entropy_with_logits(logits, x, reduction="sum")
        kl = -0.5 * torch.sum(1 + logvar - mu ** 2 - logvar.exp())
        opt.zero_grad()
        ((recon + beta * kl) / len(x)).backward()
        opt.step()
    print(epoch, recon.item() / 64, kl.item() / 64)
