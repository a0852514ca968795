import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(16)


class ResBlock(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.conv1 = nn.Conv2d(channels, channels, 3, padding=1)
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1)

    def forward(self, x):
        out = F.relu(self.conv1(x))
        out = F.relu(self.conv2(out))  # also
        out += x  # fix: out = out + x
        return out


pictures = torch.randn(96, 2, 6, 6)
answers = torch.randint(0, 2, (96,))
pictures[torch.arange(96), answers, 2:4, 2:4] += 1.5
cnn = nn.Sequential(nn.Conv2d(2, 6, 1), ResBlock(6), nn.Flatten(), nn.Linear(216, 2))
optimizer = torch.optim.Adam(cnn.parameters(), lr=3e-3)

for epoch in range(10):
    running = 0
    for xb, yb in zip(pictures.chunk(4), answers.chunk(4)):
        optimizer.zero_grad()
        loss = F.cross_entropy(cnn(xb), yb)
        loss.backward()
        optimizer.step()
        running += loss.item() / 4
print("final loss", running)
