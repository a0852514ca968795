import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Sensors(Dataset):
    def __init__(self, n):
        self.level = torch.randn(n, 1)
        self.readings = self.level.unsqueeze(1) + 0.5 * torch.randn(n, 9, 3)

    def __len__(self):
        return len(self.level)

    def __getitem__(self, i):
        return self.readings[i], self.level[i]


class Estimator(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(3, 12)
        self.fc = nn.Linear(12, 1)

    def forward(self, x):
        batch, steps, channels = x.shape
        x = x.reshape(steps, batch, channels)  # fix: x = x.transpose(0, 1)
        out, _ = self.rnn(x)
        return self.fc(out[-1])


def main():
    torch.manual_seed(17)
    loader = DataLoader(Sensors(160), batch_size=20, shuffle=True)
    model = Estimator()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for epoch in range(7):
        losses = []
        for readings, level in loader:
            optimizer.zero_grad()
            loss = nn.functional.mse_loss(model(readings), level)
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        print(epoch, sum(losses) / len(losses))


main()
