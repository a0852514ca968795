import torch
from torch import nn

torch.manual_seed(29)
u = torch.randn(128, 8)
v = torch.cos(u[:, :1]) + u[:, 1:2]


class Residual(nn.Module):
    def __init__(self, dim):
        super().__init__()
        self.lin = nn.Linear(dim, dim)

    def forward(self, x):
        out = torch.tanh(self.lin(x))
        out += x  # fix: out = out + x
        return out


model = nn.Sequential(Residual(8), Residual(8), nn.Linear(8, 1))
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for step in range(120):
    opt.zero_grad()
    loss = nn.functional.mse_loss(model(u), v)
    loss.backward()
    opt.step()
    if step % 40 == 39:
        print(step, loss.item())
