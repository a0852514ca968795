import torch
from torch import nn

torch.manual_seed(44)
signals = torch.randn(256, 4).sign() @ torch.randn(4, 10) * 0.5


class BitCoder(nn.Module):
    def __init__(self, bits):
        super().__init__()
        self.squeeze = nn.Linear(10, bits)
        self.expand = nn.Linear(bits, 10)

    def forward(self, s):
        soft = torch.sigmoid(self.squeeze(s))
        hard = soft + (soft.round() - soft).detach()
        return self.expand(2 * hard - 1)


coder = BitCoder(8)
opt = torch.optim.Adam(coder.parameters(), lr=0.01)
for k in range(200):
    loss = (coder(signals) - signals).pow(2).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
    if k % 50 == 0:
        print(k, loss.item())
