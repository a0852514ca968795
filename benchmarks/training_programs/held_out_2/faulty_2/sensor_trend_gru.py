import torch
from torch import nn
from torch.utils.data import DataLoader

torch.manual_seed(11)
readings = torch.randn(256, 10, 2)
rising = (readings[:, :, 0].sum(1) > 0).long()
loader = DataLoader(list(zip(readings, rising)), batch_size=32, shuffle=True)


class TrendNet(nn.Module):
    def __init__(self, width=16):
        super().__init__()
        self.gru = nn.GRU(2, width)  # fix: self.gru = nn.GRU(2, width, batch_first=True)
        self.fc = nn.Linear(width, 2)

    def forward(self, seq):
        states, _ = self.gru(seq)  # also
        return self.fc(states[:, -1])


net = TrendNet()
adam = torch.optim.Adam(net.parameters(), lr=0.01)
xent = nn.CrossEntropyLoss()
for epoch in range(10):
    seen = []
    for seq, label in loader:
        adam.zero_grad()
        loss = xent(net(seq), label)
        loss.backward()
        adam.step()
        seen.append(loss.item())
    print(epoch, sum(seen) / len(seen))
