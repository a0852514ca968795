import torch
from torch import nn


class Meter:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def add(self, value, n):
        self.total = self.total + value * n  # also
        self.count += n

    def mean(self):
        return self.total / self.count


torch.manual_seed(25)
teacher = torch.randn(10, 2)
net = nn.Sequential(nn.Linear(10, 32), nn.Tanh(), nn.Linear(32, 2))
opt = torch.optim.Adam(net.parameters(), lr=0.01)
meter = Meter()

for step in range(1, 401):
    batch = torch.randn(24, 10)
    loss = nn.functional.l1_loss(net(batch), batch @ teacher)
    opt.zero_grad()
    loss.backward()
    opt.step()
    meter.add(loss, len(batch))  # fix: meter.add(loss.item(), len(batch))
    if step % 100 == 0:
        print(step, meter.mean())
