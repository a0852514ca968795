import torch
import torch.nn.functional as F

torch.manual_seed(52)
documents = torch.randn(48, 7)
relevance = documents @ torch.randn(7)
preferred = relevance.unsqueeze(1) > relevance

ranker = torch.nn.Sequential(torch.nn.Linear(7, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1, bias=False))
opt = torch.optim.Adagrad(ranker.parameters(), lr=0.1)

for round_ in range(120):
    score = ranker(documents)
    margin = score - score.T
    loss = F.softplus(-margin[preferred]).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
    if round_ % 40 == 0:
        ordered = (margin[preferred] > 0).float().mean().item()
        print(f"round {round_} loss {loss.item():.3f} pairs in order {ordered:.3f}")
