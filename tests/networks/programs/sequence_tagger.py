"""Tagging words with an LSTM, and batches of uneven sequences."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

torch.manual_seed(1)
data = [(["the", "dog", "ate", "the", "apple"], [0, 1, 2, 0, 1]), (["we", "read", "that", "book"], [1, 2, 0, 1])]
ix = {w: i for i, w in enumerate(sorted({w for s, _ in data for w in s}))}


def seq(s):
    return torch.tensor([ix[w] for w in s], dtype=torch.long)


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.e = nn.Embedding(len(ix), 6, padding_idx=0)
        self.lstm = nn.LSTM(6, 5, bidirectional=True)
        self.out = nn.Linear(10, 3)

    def forward(self, s):
        o, _ = self.lstm(self.e(s).view(len(s), 1, -1))
        return F.log_softmax(self.out(o.view(len(s), -1)), dim=1)


m = Tagger()
print(m)

opt = torch.optim.SGD(m.parameters(), lr=0.3)
for _e in range(20):
    for s, t in data:
        m.zero_grad()
        nn.NLLLoss()(m(seq(s)), torch.tensor(t)).backward()
        opt.step()
with torch.no_grad():
    print(m(seq(data[0][0])))

batch = pad_sequence([seq(s) for s, _ in data], batch_first=True)
print(batch)

packed = nn.utils.rnn.pack_padded_sequence(m.e(batch), [5, 4], batch_first=True)
o, (h, c) = m.lstm(packed)
print(nn.utils.rnn.pad_packed_sequence(o, batch_first=True)[1], h)

rnn = nn.RNN(1, 4, 2, batch_first=True, dropout=0.2)
s = torch.sin(torch.linspace(0, 3, 6)).view(1, 6, 1)
o, h = rnn(s, torch.zeros(2, 1, 4))
print(o[:, -1, :], h.detach())

print([(n, tuple(p.shape)) for n, p in rnn.named_parameters()])

pe = torch.zeros(4, 6)
pos = torch.arange(4).unsqueeze(1)
div = torch.exp(torch.arange(0, 6, 2) * -1.5)
pe[:, 0::2] = torch.sin(pos * div)
pe[:, 1::2] = torch.cos(pos * div)
print(pe)

tr = nn.Transformer(d_model=6, nhead=2, num_encoder_layers=1, num_decoder_layers=1, dim_feedforward=8)
print(tr(pe[:, None], pe[:2, None], tgt_mask=tr.generate_square_subsequent_mask(2)))
