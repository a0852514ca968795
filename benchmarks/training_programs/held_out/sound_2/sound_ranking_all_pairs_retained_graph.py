import torch
import torch.nn.functional as F

torch.manual_seed(30)
documents = torch.randn(40, 6)
relevance = documents @ torch.randn(6) * 0.5
ranker = torch.nn.Sequential(torch.nn.Linear(6, 12), torch.nn.Tanh(), torch.nn.Linear(12, 1))
optimizer = torch.optim.Adam(ranker.parameters(), lr=0.02)
preferred = relevance.unsqueeze(1) > relevance

for epoch in range(70):
    optimizer.zero_grad()
    scores = ranker(documents)
    margins = scores - scores.T
    pairwise = F.softplus(-margins[preferred]).mean()
    pairwise.backward(retain_graph=True)
    pointwise = 0.1 * F.mse_loss(scores.squeeze(1), relevance)
    pointwise.backward()
    optimizer.step()
print("pairs in order", (margins[preferred] > 0).float().mean().item())
