import torch
from torch import nn

torch.manual_seed(48)
x = torch.rand(120, 1) * 4 - 2
y = torch.sin(2 * x) + 0.1 * torch.randn_like(x)

net = nn.Sequential(nn.Linear(1, 64), nn.ReLU(), nn.Dropout(0.15), nn.Linear(64, 1))
opt = torch.optim.Adam(net.parameters(), lr=0.02)
for _ in range(250):
    opt.zero_grad()
    loss = nn.functional.mse_loss(net(x), y)
    loss.backward()
    opt.step()

net.eval()
for module in net.modules():
    if isinstance(module, nn.Dropout):
        module.train()

grid = torch.tensor([[-4.0], [0.0], [1.0], [4.0]])
with torch.no_grad():
    draws = torch.stack([net(grid) for _ in range(40)])
print("mean", draws.mean(0).flatten().tolist())
print("spread", draws.std(0).flatten().tolist())
