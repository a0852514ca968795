import torch

torch.manual_seed(47)
minutes = torch.linspace(0, 5, 60, dtype=torch.float64)
observed = 0.4 + 1.8 * torch.exp(-0.9 * minutes) + 0.01 * torch.randn(60, dtype=torch.float64)

room = torch.tensor(0.0, dtype=torch.float64, requires_grad=True)
excess = torch.tensor(1.0, dtype=torch.float64, requires_grad=True)
log_rate = torch.tensor(-1.0, dtype=torch.float64, requires_grad=True)
solver = torch.optim.LBFGS([room, excess, log_rate], max_iter=8, line_search_fn="strong_wolfe")


def closure():
    solver.zero_grad()
    residual = room + excess * torch.exp(-log_rate.exp() * minutes) - observed
    sse = residual.dot(residual)
    sse.backward()
    return sse


for outer in range(8):
    print(outer, solver.step(closure).item())
print(room.item(), excess.item(), log_rate.exp().item())
