import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(14)
patterns = (torch.rand(4, 20) > 0.5).float()
data = (patterns[torch.randint(4, (192,))] - (torch.rand(192, 20) < 0.05).float()).abs()


class VAE(nn.Module):
    def __init__(self):
        super().__init__()
        self.encode = nn.Sequential(nn.Linear(20, 24), nn.ELU(), nn.Linear(24, 4))
        self.decode = nn.Sequential(nn.Linear(2, 24), nn.ELU(), nn.Linear(24, 20), nn.Sigmoid())

    def forward(self, x):
        mu, logvar = self.encode(x).chunk(2, dim=1)
        z = mu + torch.randn_like(mu) * (0.5 * logvar).exp()
        return self.decode(z), -0.5 * (1 + logvar - mu ** 2 - logvar.exp()).sum()


vae = VAE()
optimizer = torch.optim.Adam(vae.parameters(), lr=0.01)
for epoch in range(20):
    beta = min(1.0, epoch / 8)
    for batch in torch.utils.data.DataLoader(data, batch_size=48, shuffle=True):
        rebuilt, kl = vae(batch)
        loss = (F.binary_cross_entropy(rebuilt, batch, reduction="sum") + beta * kl) / len(batch)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
vae.eval()
with torch.no_grad():
    rebuilt, kl = vae(data)
    print("negative ELBO", ((F.binary_cross_entropy(rebuilt, data, reduction="sum") + kl) / len(data)).item())
