import torch
import torch.nn as nn

torch.manual_seed(27)


class Block(nn.Module):
    def __init__(self, width, p):
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, 2 * width)
        self.down = nn.Linear(2 * width, width)
        self.p = p

    def forward(self, x):
        h = nn.functional.silu(self.up(self.norm(x)))
        h = nn.Dropout(self.p)(h)  # fix: h = nn.functional.dropout(h, self.p, self.training)
        return x + self.down(h)


x = torch.rand(300, 3) * 2 - 1
y = torch.sin(3 * x[:, :1]) + x[:, 1:2] * x[:, 2:]
x_train, x_val, y_train, y_val = x[:220], x[220:], y[:220], y[220:]
regressor = nn.Sequential(nn.Linear(3, 16), Block(16, 0.3), Block(16, 0.3), nn.Linear(16, 1))
optimizer = torch.optim.Adam(regressor.parameters(), lr=0.01)
mse = nn.MSELoss()

for epoch in range(1, 81):
    regressor.train()
    optimizer.zero_grad()
    mse(regressor(x_train), y_train).backward()
    optimizer.step()
    if epoch % 20 == 0:
        regressor.eval()
        with torch.no_grad():
            print(epoch, "validation", mse(regressor(x_val), y_val).item())
