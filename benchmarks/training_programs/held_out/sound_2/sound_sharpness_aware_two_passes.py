import torch
from torch import nn

torch.manual_seed(27)
x = torch.randn(160, 4)
y = (x[:, :2].norm(dim=1) > 1.2).long()
model = nn.Sequential(nn.Linear(4, 24), nn.ReLU(), nn.Linear(24, 2))
base = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
criterion = nn.CrossEntropyLoss(label_smoothing=0.05)


def sam_step(xb, yb, rho=0.05):
    base.zero_grad()
    loss = criterion(model(xb), yb)
    loss.backward()
    with torch.no_grad():
        norm = torch.cat([p.grad.flatten() for p in model.parameters()]).norm()
        nudges = [rho * p.grad / (norm + 1e-12) for p in model.parameters()]
        for p, nudge in zip(model.parameters(), nudges):
            p.add_(nudge)
    base.zero_grad()
    criterion(model(xb), yb).backward()
    with torch.no_grad():
        for p, nudge in zip(model.parameters(), nudges):
            p.sub_(nudge)
    base.step()
    return loss.item()


for epoch in range(20):
    losses = [sam_step(x[rows], y[rows]) for rows in torch.randperm(160).chunk(4)]
print("loss", sum(losses) / len(losses))
