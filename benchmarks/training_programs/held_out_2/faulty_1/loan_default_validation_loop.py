import torch
from torch import nn

torch.manual_seed(15)
X = 3 * torch.randn(400, 12) + 2
y = (X[:, 0] + X[:, 1] + 2 * torch.randn(400) > 4).long()
X_tr, y_tr, X_va, y_va = X[:320], y[:320], X[320:], y[320:]

model = nn.Sequential(nn.Linear(12, 48, bias=False), nn.BatchNorm1d(48), nn.ReLU(), nn.Dropout(0.3), nn.Linear(48, 2))
opt = torch.optim.Adam(model.parameters(), lr=4e-3)
loss_fn = nn.CrossEntropyLoss()


def validate():
    model.eval()  # also
    with torch.no_grad():
        return loss_fn(model(X_va), y_va).item()


print("before training", validate())
for epoch in range(15):
    model.requires_grad_(True)  # fix: model.train()
    for rows in torch.randperm(320).split(40):
        loss = loss_fn(model(X_tr[rows]), y_tr[rows])  # also
        opt.zero_grad()
        loss.backward()
        opt.step()
    print(epoch, loss.item(), validate())
