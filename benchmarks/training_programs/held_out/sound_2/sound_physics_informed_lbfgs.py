import torch

torch.manual_seed(18)
u = torch.nn.Sequential(torch.nn.Linear(1, 12), torch.nn.Tanh(), torch.nn.Linear(12, 1)).double()
grid = torch.linspace(0, 2, 30, dtype=torch.float64).view(-1, 1)
lbfgs = torch.optim.LBFGS(u.parameters(), lr=1.0, max_iter=12, history_size=10, line_search_fn="strong_wolfe")


def closure():
    lbfgs.zero_grad()
    t = grid.clone().requires_grad_()
    value = u(t)
    derivative = torch.autograd.grad(value, t, torch.ones_like(value), create_graph=True)[0]
    loss = (derivative + value).pow(2).mean() + (value[0, 0] - 1) ** 2
    loss.backward()
    return loss


for _ in range(5):
    lbfgs.step(closure)
with torch.no_grad():
    print("largest error", (u(grid) - torch.exp(-grid)).abs().max().item())
