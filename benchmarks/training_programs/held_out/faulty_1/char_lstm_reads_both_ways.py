import random

import torch
import torch.nn.functional as F
from torch import nn

random.seed(5)
torch.manual_seed(5)
text = " ".join(random.choices(["the", "cat", "dog", "sat", "ran", "on", "a", "mat", "log"], k=500))
alphabet = sorted(set(text))
data = torch.tensor([alphabet.index(c) for c in text])


class NextChar(nn.Module):
    def __init__(self, size, hidden=24):
        super().__init__()
        self.embed = nn.Embedding(size, 12)
        self.lstm = nn.LSTM(12, hidden, batch_first=True, bidirectional=True)  # fix: self.lstm = nn.LSTM(12, hidden, batch_first=True)
        self.head = nn.Linear(hidden * (2 if self.lstm.bidirectional else 1), size)

    def forward(self, chars):
        states, _ = self.lstm(self.embed(chars))  # also
        return self.head(states)


def get_batch(size=16, window=12):
    starts = torch.randint(len(data) - window - 1, (size,))
    chunk = torch.stack([data[s:s + window + 1] for s in starts])
    return chunk[:, :-1], chunk[:, 1:]


lm = NextChar(len(alphabet))
opt = torch.optim.Adam(lm.parameters(), lr=0.02)
for step in range(70):
    x, y = get_batch()
    loss = F.cross_entropy(lm(x).transpose(1, 2), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
print("perplexity", loss.exp().item())
