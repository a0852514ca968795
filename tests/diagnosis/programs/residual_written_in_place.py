# The write changes a value that backward needs. This one raises.
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.out = nn.Linear(8, 8), nn.Linear(8, 1)

    def forward(self, x):
        h = torch.tanh(self.layer(x))
        h += x  # fix: h = h + x
        return self.out(h)


x, y = torch.randn(32, 8), torch.randn(32, 1)
model = Block()
opt = torch.optim.SGD(model.parameters(), lr=0.05)
for epoch in range(10):
    opt.zero_grad()
    F.mse_loss(model(x), y).backward()
    opt.step()
