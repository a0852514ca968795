import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(22)
y = torch.randint(2, (160,))
x = torch.randn(160, 5) + (2.0 * y[:, None] - 1)
net = nn.Sequential(nn.Linear(5, 24), nn.ReLU(), nn.Dropout(0.1), nn.Linear(24, 2))
optimizer = torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9)


def attack(inputs, labels, eps=0.3):
    net.eval()
    delta = torch.zeros_like(inputs, requires_grad=True)
    F.cross_entropy(net(inputs + delta), labels).backward()
    return inputs + eps * delta.grad.sign()


for epoch in range(10):
    for xb, yb in zip(x.split(40), y.split(40)):
        hard = attack(xb, yb)
        net.train()
        optimizer.zero_grad()
        F.cross_entropy(net(hard), yb).backward()
        optimizer.step()

hard = attack(x, y)
with torch.no_grad():
    print("robust accuracy", (net(hard).argmax(1) == y).float().mean().item())
