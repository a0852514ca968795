import torch
from torch import nn

torch.manual_seed(50)
SYMBOLS, BLANK, WIDTH = 9, 9, 7


class Cloze(nn.Module):
    def __init__(self):
        super().__init__()
        self.emb = nn.Embedding(SYMBOLS + 1, 16)
        self.both_ways = nn.GRU(16, 20, batch_first=True, bidirectional=True)
        self.guess = nn.Linear(40, SYMBOLS)

    def forward(self, tokens):
        return self.guess(self.both_ways(self.emb(tokens))[0])


cloze = Cloze()
opt = torch.optim.Adam(cloze.parameters(), lr=0.015)
criterion = nn.CrossEntropyLoss(ignore_index=-100)
for step in range(100):
    full = (torch.randint(SYMBOLS, (24, 1)) + torch.arange(WIDTH)) % SYMBOLS
    hidden = torch.rand(full.shape) < 0.25
    logits = cloze(full.masked_fill(hidden, BLANK))
    loss = criterion(logits.view(-1, SYMBOLS), full.masked_fill(~hidden, -100).view(-1))
    opt.zero_grad()
    loss.backward()
    opt.step()
    if step % 33 == 0:
        print(step, loss.item())
