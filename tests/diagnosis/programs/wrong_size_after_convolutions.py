# The linear layer expects 4 x 4 maps and gets 3 x 3. This one raises.
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 4, 3)
        self.out = nn.Linear(4 * 4 * 4, 10)  # fix: self.out = nn.Linear(4 * 3 * 3, 10)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv(x)), 2)
        return self.out(x.flatten(1))


x, y = torch.randn(32, 1, 8, 8), torch.randint(0, 10, (32,))
model = Net()
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for epoch in range(10):
    opt.zero_grad()
    F.cross_entropy(model(x), y).backward()
    opt.step()
