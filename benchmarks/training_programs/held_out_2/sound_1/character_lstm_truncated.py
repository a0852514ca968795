import torch
from torch import nn

torch.manual_seed(43)
text = "the river runs past the mill and the mill grinds the grain. " * 16
alphabet = sorted(set(text))
codes = torch.tensor([alphabet.index(c) for c in text])
streams = codes.view(8, -1).t().contiguous()

embed = nn.Embedding(len(alphabet), 12)
lstm = nn.LSTM(12, 32)
decode = nn.Linear(32, len(alphabet))
parts = nn.ModuleList([embed, lstm, decode])
opt = torch.optim.Adam(parts.parameters(), lr=0.015)

for epoch in range(10):
    state = None
    for i in range(0, len(streams) - 1, 16):
        following = streams[i + 1:i + 17]
        out, state = lstm(embed(streams[i:i + len(following)]), state)
        state = tuple(s.detach() for s in state)
        loss = nn.functional.cross_entropy(decode(out).flatten(0, 1), following.flatten())
        parts.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parts.parameters(), 2.0)
        opt.step()
    print(epoch, "perplexity", loss.exp().item())
