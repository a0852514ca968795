import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(1)
x = torch.randn(110, 8)
y = (x[:, :4].sum(1) > 0).long()
loader = DataLoader(TensorDataset(x, y), batch_size=10, shuffle=True)
model = nn.Sequential(nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, 2))
optimizer = torch.optim.AdamW(model.parameters(), lr=0.02)

for epoch in range(10):
    pending, total = 0, 0.0
    for i, (xb, yb) in enumerate(loader, start=1):
        loss = nn.functional.cross_entropy(model(xb), yb, reduction="sum")
        loss.backward()
        pending += len(xb)
        total += loss.detach()
        if i % 4 == 0 or i == len(loader):
            for p in model.parameters():
                p.grad.div_(pending)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad(set_to_none=False)
            pending = 0
    if epoch % 3 == 0:
        print(epoch, float(total) / len(x))
