import torch
from torch import nn


class History:
    def __init__(self):
        self.values = {}

    def log(self, name, value):
        self.values.setdefault(name, []).append(value)  # also

    def recent(self, name, n=10):
        return sum(self.values[name][-n:]) / n


torch.manual_seed(15)
clean = torch.sin(torch.rand(256, 1) * 6 + torch.linspace(0, 6, 20))
denoiser = nn.Sequential(nn.Linear(20, 8), nn.Tanh(), nn.Linear(8, 20))
optimizer = torch.optim.Adam(denoiser.parameters(), lr=0.01)
history = History()

for step in range(1, 161):
    batch = clean[torch.randint(256, (32,))]
    restored = denoiser(batch + 0.3 * torch.randn_like(batch))
    loss = nn.functional.mse_loss(restored, batch)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    mae = (restored - batch).abs().mean()  # also
    history.log("mse", loss.item())
    history.log("mae", mae)  # fix: history.log("mae", mae.item())
    if step % 40 == 0:
        print(f"step {step} mse {history.recent('mse'):.4f} mae {history.recent('mae'):.4f}")
