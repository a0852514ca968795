import torch
import torch.nn as nn

torch.manual_seed(22)
days = torch.rand(300, 4) * 2 - 1
rides = torch.sin(2 * days[:, :1]) + days[:, 1:2] * days[:, 2:3]


class Demand(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(4, 32)  # also
        self.final = nn.Linear(32, 1)
        nn.init.kaiming_uniform_(self.hidden.weight)
        nn.init.constant_(self.hidden.bias, -3.0)  # fix: nn.init.constant_(self.hidden.bias, 0.01)

    def forward(self, d):
        return self.final(torch.relu(self.hidden(d)))  # also


net = Demand()
opt = torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9)
for i in range(200):
    opt.zero_grad()
    loss = torch.mean((net(days) - rides) ** 2)
    loss.backward()
    opt.step()
print("mse", loss.item())
