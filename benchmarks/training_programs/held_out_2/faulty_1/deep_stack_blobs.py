import torch
from torch import nn

torch.manual_seed(21)
x = torch.randn(256, 6)
y = (x[:, 0] + x[:, 1] > 0).long()


def block(n_in, n_out):
    layer = nn.Linear(n_in, n_out)  # also
    nn.init.xavier_uniform_(layer.weight)  # also
    nn.init.zeros_(layer.bias)
    return [layer, nn.Sigmoid()]  # fix: return [layer, nn.Tanh()]


layers = block(6, 20)
for _ in range(11):  # also
    layers += block(20, 20)  # also
deep = nn.Sequential(*layers, nn.Linear(20, 2))  # also
opt = torch.optim.SGD(deep.parameters(), lr=0.05)

for t in range(150):
    loss = nn.functional.cross_entropy(deep(x), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
print(loss.item(), "first layer gradient", deep[0].weight.grad.norm().item())
