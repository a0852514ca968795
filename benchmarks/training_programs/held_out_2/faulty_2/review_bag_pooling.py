import numpy as np
import torch
from torch import nn

torch.manual_seed(7)
rng = np.random.default_rng(7)
reviews = torch.from_numpy(rng.integers(0, 60, size=(300, 9)))
liked = ((reviews < 30).sum(1) > 4).long()


def summarise(vectors):
    pooled = torch.from_numpy(np.mean(vectors.detach().numpy(), axis=1))  # fix: pooled = vectors.mean(dim=1)
    return pooled


class Sentiment(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(60, 8)
        self.out = nn.Linear(8, 2)

    def forward(self, ids):
        return self.out(summarise(self.words(ids)))


m = Sentiment()
o = torch.optim.Adam(m.parameters(), 0.03)
for step in range(120):
    scores = m(reviews)
    loss = nn.functional.cross_entropy(scores, liked)
    o.zero_grad()
    loss.backward()
    o.step()
print("loss", loss.item(), "accuracy", (scores.argmax(1) == liked).float().mean().item())
