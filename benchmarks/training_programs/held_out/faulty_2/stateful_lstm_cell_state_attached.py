import torch
from torch import nn

torch.manual_seed(41)
series = torch.sin(0.3 * torch.arange(161.0)[:, None] + 6 * torch.rand(6)).unsqueeze(-1)


class Forecaster(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(1, 12)
        self.readout = nn.Linear(12, 1)
        self.state = None

    def forward(self, chunk):
        out, (h, c) = self.lstm(chunk, self.state)  # also
        self.state = (h.detach(), c)  # fix: self.state = (h.detach(), c.detach())
        return self.readout(out)


model = Forecaster()
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for epoch in range(5):
    model.state = None
    for t in range(0, 160, 16):
        loss = nn.functional.mse_loss(model(series[t:t + 16]), series[t + 1:t + 17])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print("epoch", epoch, "loss", loss.item())
