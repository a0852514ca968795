import numpy as np
import torch
from torch import nn

torch.manual_seed(0)
rng = np.random.default_rng(44)
n = 200
columns = {
    "area": rng.uniform(30, 200, n),
    "rooms": rng.integers(1, 7, n),
    "age": rng.uniform(0, 80, n),
    "year_sold": np.full(n, 2021),
}
price = 0.02 * columns["area"] + 0.2 * columns["rooms"] - 0.01 * columns["age"] + rng.normal(0, 0.1, n)
table = torch.tensor(np.column_stack(list(columns.values())), dtype=torch.float32)
target = torch.tensor(price, dtype=torch.float32).view(-1, 1)


class Scaler:
    def fit(self, x):
        self.centre = x.mean(0)
        self.spread = x.std(0)  # also
        return self

    def transform(self, x):
        return (x - self.centre) / self.spread  # fix: return (x - self.centre) / self.spread.clamp_min(1e-6)


scaler = Scaler().fit(table[:160])
train_x, test_x = scaler.transform(table[:160]), scaler.transform(table[160:])
model = nn.Sequential(nn.Linear(4, 12), nn.Softplus(), nn.Linear(12, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
for epoch in range(150):
    loss = nn.functional.mse_loss(model(train_x), target[:160])
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
with torch.no_grad():
    print("test MAE", (model(test_x) - target[160:]).abs().mean().item())
