import torch

torch.manual_seed(58)
start = [
    (0.5 * torch.randn(1, 16)).requires_grad_(),
    torch.zeros(16, requires_grad=True),
    (0.2 * torch.randn(16, 1)).requires_grad_(),
]
meta_opt = torch.optim.Adam(start, lr=0.01)


def task_loss(weights, slope):
    w1, b1, w2 = weights
    x = torch.rand(12, 1) * 2 - 1
    return ((torch.tanh(x @ w1 + b1) @ w2 - slope * x) ** 2).mean()


for outer in range(91):
    meta_opt.zero_grad()
    total = 0
    for slope in (torch.rand(4) * 4 - 1).tolist():
        grads = torch.autograd.grad(task_loss(start, slope), start, create_graph=True)
        adapted = [w - 0.1 * g for w, g in zip(start, grads)]
        total += task_loss(adapted, slope) / 4
    total.backward()
    meta_opt.step()
    if outer % 30 == 0:
        print(outer, total.item())
