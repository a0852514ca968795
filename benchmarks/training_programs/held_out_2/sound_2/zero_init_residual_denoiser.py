import torch
from torch import nn

torch.manual_seed(55)


class Refine(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = nn.Conv1d(1, 8, 5, padding=2)
        self.act = nn.ReLU(inplace=True)
        self.outer = nn.Conv1d(8, 1, 5, padding=2)
        nn.init.zeros_(self.outer.weight)
        nn.init.zeros_(self.outer.bias)

    def forward(self, wave):
        out = self.outer(self.act(self.inner(wave)))
        out += wave
        return out


denoiser = nn.Sequential(Refine(), Refine())
opt = torch.optim.Adam(denoiser.parameters(), lr=5e-3)
for step in range(121):
    clean = torch.sin(torch.linspace(0, 6, 32) + 6 * torch.rand(16, 1, 1))
    loss = nn.functional.mse_loss(denoiser(clean + 0.4 * torch.randn_like(clean)), clean)
    opt.zero_grad()
    loss.backward()
    opt.step()
    if step % 40 == 0:
        print(step, loss.item())
