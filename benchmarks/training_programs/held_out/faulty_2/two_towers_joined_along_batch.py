import torch
from torch import nn

torch.manual_seed(29)


class ClickModel(nn.Module):
    def __init__(self, n_users, n_items, dim=8):
        super().__init__()
        self.user = nn.Embedding(n_users, dim)
        self.item = nn.Embedding(n_items, dim)
        self.scorer = nn.Sequential(nn.Linear(2 * dim, 24), nn.ReLU(), nn.Linear(24, 1))

    def features(self, users, items):
        return torch.cat([self.user(users), self.item(items)])  # fix: return torch.cat([self.user(users), self.item(items)], dim=1)

    def forward(self, users, items):
        joined = torch.tanh(self.features(users, items))
        return self.scorer(joined).squeeze(-1)


users, items = torch.randint(12, (300,)), torch.randint(10, (300,))
clicked = (users % 2 == items % 2).float()
loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(users, items, clicked), batch_size=50, shuffle=True)
model = ClickModel(12, 10)
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
bce = nn.BCEWithLogitsLoss()
for epoch in range(10):
    for u, i, c in loader:
        loss = bce(model(u, i), c)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
print("loss after training:", loss.item())
