import copy

import torch
from torch import nn

torch.manual_seed(26)
x = torch.randn(140, 10)
y = x[:, :1] + torch.randn(140, 1)
fit_x, fit_y, val_x, val_y = x[:40], y[:40], x[40:], y[40:]

net = nn.Sequential(nn.Linear(10, 64), nn.Tanh(), nn.Linear(64, 1))
opt = torch.optim.Adam(net.parameters(), lr=0.01)
mse = nn.MSELoss()
best, best_weights = float("inf"), None

for epoch in range(150):
    opt.zero_grad()
    mse(net(fit_x), fit_y).backward()
    opt.step()
    with torch.no_grad():
        val = mse(net(val_x), val_y).item()
    if val < best:
        best = val
        best_weights = copy.copy(net.state_dict())  # fix: best_weights = copy.deepcopy(net.state_dict())

net.load_state_dict(best_weights)  # also
with torch.no_grad():
    print("best", best, "restored", mse(net(val_x), val_y).item())
