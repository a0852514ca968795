import math

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(12)
V, T, D = 11, 8, 24


def sample(n):
    return (torch.randint(V, (n, 1)) + torch.randint(1, 4, (n, T + 1)).cumsum(1)) % V


class TinyLM(nn.Module):
    def __init__(self):
        super().__init__()
        self.tok = nn.Embedding(V, D)
        self.pos = nn.Parameter(torch.randn(T, D))
        self.qkv = nn.Linear(D, 3 * D, bias=False)
        self.out = nn.Linear(D, V)
        self.register_buffer("allowed", torch.ones(T, T).tril(1).bool())  # fix: self.register_buffer("allowed", torch.ones(T, T).tril().bool())

    def forward(self, ids):
        h = self.tok(ids) + self.pos
        q, k, v = self.qkv(h).chunk(3, dim=-1)
        scores = q @ k.transpose(1, 2) / math.sqrt(D)
        scores = scores.masked_fill(~self.allowed, float("-inf"))  # also
        h = h + scores.softmax(-1) @ v  # also
        return self.out(h)


lm = TinyLM()
opt = torch.optim.AdamW(lm.parameters(), lr=0.01)
for step in range(200):
    text = sample(32)
    loss = F.cross_entropy(lm(text[:, :-1]).reshape(-1, V), text[:, 1:].reshape(-1))
    opt.zero_grad()
    loss.backward()
    opt.step()
print("loss", loss.item(), "best possible", math.log(3))
