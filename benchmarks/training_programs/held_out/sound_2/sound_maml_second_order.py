import torch
from torch import nn
from torch.func import functional_call

torch.manual_seed(17)
learner = nn.Sequential(nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 1))
meta_optimizer = torch.optim.Adam(learner.parameters(), lr=0.02)


def task_loss(weights, slope, shift):
    x = torch.rand(10, 1) * 2 - 1
    return nn.functional.mse_loss(functional_call(learner, weights, (x,)), slope * x + shift)


for outer in range(46):
    meta_optimizer.zero_grad()
    score = 0.0
    for _ in range(3):
        slope, shift = 2 + 0.5 * torch.randn(()), torch.randn(())
        weights = dict(learner.named_parameters())
        grads = torch.autograd.grad(task_loss(weights, slope, shift), list(weights.values()), create_graph=True)
        adapted = {name: w - 0.05 * g for (name, w), g in zip(weights.items(), grads)}
        query = task_loss(adapted, slope, shift) / 3
        query.backward()
        score += query.item()
    meta_optimizer.step()
    if outer % 15 == 0:
        print("loss after adaptation", score)
