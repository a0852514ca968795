# The second layer runs, and its result goes nowhere.
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(8, 8)
        self.second = nn.Linear(8, 8)  # also
        self.out = nn.Linear(8, 1)

    def forward(self, x):
        h = F.relu(self.first(x))
        h2 = F.relu(self.second(h))  # fix: h = F.relu(self.second(h))
        return self.out(h)


x, y = torch.randn(64, 8), torch.randn(64, 1)
model = Net()
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for epoch in range(20):
    opt.zero_grad()
    F.mse_loss(model(x), y).backward()
    opt.step()
