import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(19)
data = torch.randn(6, 10)[torch.randint(6, (180,))] + 0.1 * torch.randn(180, 10)


class VQAutoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder, self.decoder = nn.Linear(10, 4), nn.Linear(4, 10)
        self.codebook = nn.Parameter(0.5 * torch.randn(16, 4))

    def forward(self, x):
        z = self.encoder(x)
        nearest = (z.unsqueeze(1) - self.codebook).pow(2).sum(2).argmin(1)
        code = self.codebook[nearest]
        commitment = F.mse_loss(code, z.detach()) + 0.25 * F.mse_loss(z, code.detach())
        return self.decoder(z + (code - z).detach()), commitment


model = VQAutoencoder()
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
for step in range(121):
    rebuilt, commitment = model(data)
    error = F.mse_loss(rebuilt, data)
    optimizer.zero_grad()
    (error + commitment).backward()
    optimizer.step()
    if step % 40 == 0:
        print(step, error.item())
