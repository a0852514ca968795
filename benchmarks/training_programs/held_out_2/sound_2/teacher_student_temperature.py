import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(46)
x = torch.randn(300, 6)
y = x[:, :3].abs().argmax(1)


def optimise(net, objective, steps):
    opt = torch.optim.Adam(net.parameters(), lr=0.02)
    for _ in range(steps):
        opt.zero_grad()
        value = objective(net(x))
        value.backward()
        opt.step()
    return value.item()


big = nn.Sequential(nn.Linear(6, 64), nn.ReLU(), nn.Dropout(0.2), nn.Linear(64, 3))
print("teacher", optimise(big, lambda out: F.cross_entropy(out, y), 80))
big.eval()
T = 3.0
with torch.no_grad():
    soft = F.softmax(big(x) / T, dim=1)


def blended(out):
    return 0.7 * T * T * F.kl_div(F.log_softmax(out / T, dim=1), soft, reduction="batchmean") + 0.3 * F.cross_entropy(out, y)


small = nn.Sequential(nn.Linear(6, 12), nn.ReLU(), nn.Linear(12, 3))
print("student", optimise(small, blended, 120))
