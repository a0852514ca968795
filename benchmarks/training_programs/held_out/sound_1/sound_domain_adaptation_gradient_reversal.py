import torch
from torch import nn


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, strength):
        ctx.strength = strength
        return x.view_as(x)

    @staticmethod
    def backward(ctx, grad):
        return -ctx.strength * grad, None


torch.manual_seed(23)
parts = nn.ModuleDict({
    "features": nn.Sequential(nn.Linear(4, 12), nn.Tanh()),
    "label": nn.Linear(12, 1),
    "domain": nn.Linear(12, 1),
})
optimizer = torch.optim.SGD(parts.parameters(), lr=0.1, momentum=0.5)
bce = nn.BCEWithLogitsLoss()
domain = torch.cat([torch.zeros(32, 1), torch.ones(32, 1)])

for step in range(120):
    x = torch.randn(64, 4)
    x[32:, 3] += 2
    hidden = parts["features"](x)
    label_loss = bce(parts["label"](hidden[:32]), (x[:32, :1] > 0).float())
    domain_loss = bce(parts["domain"](Reverse.apply(hidden, step / 120)), domain)
    optimizer.zero_grad()
    (label_loss + domain_loss).backward()
    optimizer.step()
print("label", label_loss.item(), "domain", domain_loss.item())
