# A reshape stands where a transpose should, so each row holds parts of several samples.
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.gru = nn.GRU(3, 8)
        self.out = nn.Linear(8, 2)

    def forward(self, x):
        batch, steps, features = x.shape
        x = x.reshape(steps, batch, features)  # fix: x = x.transpose(0, 1)
        states, _ = self.gru(x)
        return self.out(states[-1])


x, y = torch.randn(16, 5, 3), torch.randint(0, 2, (16,))
model = Net()
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for epoch in range(10):
    opt.zero_grad()
    F.cross_entropy(model(x), y).backward()
    opt.step()
