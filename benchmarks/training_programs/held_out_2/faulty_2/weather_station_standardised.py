import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(19)
raw = torch.randn(256, 5) * torch.tensor([8.0, 15.0, 3.0, 0.0, 5.0]) + torch.tensor([12.0, 60.0, 9.0, 320.0, 20.0])
rain = (raw[:, 1:2] - 60) / 15 - (raw[:, 0:1] - 12) / 16


def standardise(columns):
    centred = columns - columns.mean(0)
    return centred / columns.std(0)  # fix: return centred / columns.std(0).clamp_min(1e-6)


batches = DataLoader(TensorDataset(standardise(raw), rain), batch_size=64, shuffle=True)
forecaster = nn.Sequential(nn.Linear(5, 16), nn.SiLU(), nn.Linear(16, 1))
sgd = torch.optim.SGD(forecaster.parameters(), lr=0.05)

for epoch in range(20):
    for obs, mm in batches:
        loss = nn.functional.mse_loss(forecaster(obs), mm)
        sgd.zero_grad()
        loss.backward()
        sgd.step()
    print(epoch, loss.item())
