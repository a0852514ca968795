import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(28)
labels = torch.randint(2, (108,))
pics = 0.5 * torch.randn(108, 1, 12, 12)
pics[labels == 1, :, :4, :4] += 1


class ConvNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 4, 3)  # fix: self.conv = nn.Conv2d(1, 4, 3, padding=1)
        self.fc = nn.Linear(4 * 3 * 3, 2)

    def forward(self, x):
        x = F.max_pool2d(F.relu(self.conv(x)), 2)
        x = F.avg_pool2d(x, 2)
        x = x.view(-1, 4 * 3 * 3)  # also
        return self.fc(x)


def batches(size):
    for start in range(0, len(pics), size):
        xb = pics[start:start + size]
        yb = labels[start:start + size]
        yield xb, yb


net = ConvNet()
opt = torch.optim.Adam(net.parameters(), lr=0.01)
for epoch in range(12):
    for xb, yb in batches(18):
        loss = F.cross_entropy(net(xb), yb)
        opt.zero_grad()
        loss.backward()
        opt.step()
    print(epoch, loss.item())
