"""With no valid place, a large negative fill gives even weights and -inf gives nan. The fill reaches the caller."""

import torch

lengths = torch.tensor([[2, 0]])
for fill in (-1e6, float("-inf")):
    source = torch.arange(6.0).view(1, 2, 3).requires_grad_()
    scores = source * 0.5
    rows = scores.reshape(-1, 3)
    rows[torch.arange(3) >= lengths.view(-1, 1)] = fill
    weights = rows.softmax(-1)
    print(weights, scores, sep="\n")
    weights[:, 0].sum().backward()
    print(source.grad)
try:
    torch.zeros(2, dtype=torch.half).masked_fill(torch.tensor([True, False]), -1e6)
    print("no error")
except Exception as e:
    print(type(e).__name__, str(e).splitlines()[0])
