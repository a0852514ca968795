# The targets are the next tokens, and the mask lets each position read them.
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.qkv, self.out = nn.Embedding(11, 16), nn.Linear(16, 48), nn.Linear(16, 11)

    def forward(self, tokens):
        q, k, v = self.qkv(self.embed(tokens)).chunk(3, dim=-1)
        scores = q @ k.transpose(1, 2) / 4
        hidden = torch.ones(6, 6, dtype=torch.bool).triu(2)  # fix: hidden = torch.ones(6, 6, dtype=torch.bool).triu(1)
        scores = scores.masked_fill(hidden, -torch.inf)  # also
        return self.out(scores.softmax(-1) @ v)  # also


text = torch.randint(0, 11, (8, 7))
model = Net()
opt = torch.optim.Adam(model.parameters(), lr=0.01)
for epoch in range(10):
    loss = F.cross_entropy(model(text[:, :-1]).flatten(0, 1), text[:, 1:].flatten())
    opt.zero_grad()
    loss.backward()
    opt.step()
