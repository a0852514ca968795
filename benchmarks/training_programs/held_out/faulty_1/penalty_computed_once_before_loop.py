import torch

torch.manual_seed(38)
genes = torch.randn(60, 30)
sick = (genes[:, 0] - genes[:, 3] + 0.3 * torch.randn(60) > 0).float()

weights = torch.randn(30).mul(0.1).requires_grad_()
intercept = torch.zeros((), requires_grad=True)
objective = {
    "fit": lambda: torch.nn.functional.binary_cross_entropy_with_logits(genes @ weights + intercept, sick),
    "ridge": 0.02 * weights.square().sum(),  # fix: "ridge": lambda: 0.02 * weights.square().sum(),
}
optimizer = torch.optim.SGD([weights, intercept], lr=0.3)

for epoch in range(100):
    total = sum(term() if callable(term) else term for term in objective.values())
    optimizer.zero_grad()
    total.backward()
    optimizer.step()
print("objective", total.item(), "strongest genes", weights.abs().topk(2).indices.tolist())
