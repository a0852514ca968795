import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

torch.manual_seed(24)
corpus = [torch.randint(1, 10, (int(n),)) for n in torch.randint(3, 8, (64,))]


def collate(sentences):
    tags = [(s > s.float().mean()).long() for s in sentences]
    return pad_sequence(sentences), pad_sequence(tags, padding_value=-100), [len(s) for s in sentences]


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 8, padding_idx=0)
        self.gru = nn.GRU(8, 10, bidirectional=True)
        self.out = nn.Linear(20, 2)

    def forward(self, words, lengths):
        packed = pack_padded_sequence(self.embed(words), lengths, enforce_sorted=False)
        return self.out(pad_packed_sequence(self.gru(packed)[0])[0])


tagger = Tagger()
optimizer = torch.optim.Adam(tagger.parameters(), lr=0.02)
loader = torch.utils.data.DataLoader(corpus, batch_size=16, shuffle=True, collate_fn=collate)
for epoch in range(9):
    for words, tags, lengths in loader:
        loss = nn.functional.cross_entropy(tagger(words, lengths).flatten(0, 1), tags.flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
print("loss", loss.item())
