import torch
import torch.nn as nn

torch.manual_seed(25)
x = torch.rand(200, 1) * 2 - 1
y = torch.randn(200, 1).sign() * (1 + 0.5 * x) + 0.1 * torch.randn(200, 1)
mdn = nn.Sequential(nn.Linear(1, 20), nn.Tanh(), nn.Linear(20, 9))
optimizer = torch.optim.Adam(mdn.parameters(), lr=0.02)


def negative_log_likelihood(output, target):
    weight, mean, raw_scale = output.split(3, dim=1)
    components = torch.distributions.Normal(mean, nn.functional.softplus(raw_scale) + 0.01)
    return -torch.logsumexp(weight.log_softmax(1) + components.log_prob(target), dim=1).mean()


curve = []
for epoch in range(140):
    loss = negative_log_likelihood(mdn(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    curve.append(loss.detach())
print(torch.stack(curve)[::20])
