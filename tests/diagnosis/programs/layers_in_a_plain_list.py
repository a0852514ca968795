# parameters() does not see the hidden layers.
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = [
            nn.Linear(8, 8) for _ in range(2)
        ]  # fix: self.hidden = nn.ModuleList(nn.Linear(8, 8) for _ in range(2))
        self.out = nn.Linear(8, 1)

    def forward(self, x):
        for layer in self.hidden:
            x = torch.tanh(layer(x))
        return self.out(x)


x, y = torch.randn(64, 8), torch.randn(64, 1)
model = Net()
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for epoch in range(20):
    opt.zero_grad()
    F.mse_loss(model(x), y).backward()
    opt.step()
