import random

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

random.seed(49)
torch.manual_seed(49)
sentences = [torch.randint(1, 12, (random.randint(3, 9),)) for _ in range(192)]


def collate(group):
    return pad_sequence(group, batch_first=True), torch.tensor([int((s == 7).any()) for s in group])


class Spotter(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(12, 16, padding_idx=0)
        self.query = nn.Parameter(torch.zeros(16))
        self.verdict = nn.Linear(16, 2)

    def forward(self, ids):
        vecs = self.table(ids)
        energy = vecs @ self.query
        energy[ids == 0] = float("-inf")
        weights = energy.softmax(dim=1)
        return self.verdict((weights.unsqueeze(2) * vecs).sum(1))


spotter = Spotter()
opt = torch.optim.Adam(spotter.parameters(), lr=0.01)
for epoch in range(12):
    for ids, has_seven in DataLoader(sentences, 16, shuffle=True, collate_fn=collate):
        loss = nn.functional.cross_entropy(spotter(ids), has_seven)
        opt.zero_grad()
        loss.backward()
        opt.step()
    print(epoch, loss.item())
