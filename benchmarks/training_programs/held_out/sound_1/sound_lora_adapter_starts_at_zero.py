import torch
from torch import nn

torch.manual_seed(21)


class LoRA(nn.Module):
    def __init__(self, base, rank=2):
        super().__init__()
        self.base = base.requires_grad_(False)
        self.down = nn.Parameter(torch.randn(base.in_features, rank) / base.in_features ** 0.5)
        self.up = nn.Parameter(torch.zeros(rank, base.out_features))

    def forward(self, x):
        return self.base(x) + x @ self.down @ self.up


model = nn.Sequential(nn.Linear(10, 14), nn.Tanh(), nn.Linear(14, 5))
x = torch.randn(128, 10)
with torch.no_grad():
    y = model(x) + 0.3 * x[:, :1] * torch.randn(5)
for index in (0, 2):
    model[index] = LoRA(model[index])
optimizer = torch.optim.AdamW(filter(lambda p: p.requires_grad, model.parameters()), lr=0.02)

for step in range(81):
    loss = nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step % 40 == 0:
        print(step, f"{loss.item():.5f}")
