import torch
from torch import nn

torch.manual_seed(32)
data = torch.randn(300, 8)
old_task = data[:, :3].argmax(1)
new_task = (data[:, 0] > data[:, 1]).long()

backbone = nn.Sequential(nn.Linear(8, 24, bias=False), nn.BatchNorm1d(24), nn.ReLU(), nn.Dropout(0.1))


def fit(head, params, labels):
    opt = torch.optim.Adam(params, lr=0.02)
    for _ in range(60):
        opt.zero_grad()
        loss = nn.functional.cross_entropy(head(backbone(data)), labels)
        loss.backward()
        opt.step()
    return loss.item()


first = nn.Linear(24, 3)
print("pretrain", fit(first, list(backbone.parameters()) + list(first.parameters()), old_task))
backbone.zero_grad()
backbone.requires_grad_(False)
backbone.eval()
probe = nn.Linear(24, 2)
print("probe", fit(probe, probe.parameters(), new_task))
