import torch
from torch import nn, optim

torch.manual_seed(4)
VOCAB, HIDDEN, LENGTH = 8, 32, 4


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(VOCAB, HIDDEN)
        self.gru = nn.GRU(HIDDEN, HIDDEN)

    def forward(self, source):
        return self.gru(self.embedding(source))[1]


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(VOCAB, HIDDEN)
        self.gru = nn.GRU(HIDDEN, HIDDEN)
        self.out = nn.Linear(HIDDEN, VOCAB)

    def forward(self, previous, state):
        return self.out(self.gru(self.embedding(previous), state)[0])


def train_step(source, target, encoder, decoder, enc_optim, dec_optim):
    enc_optim.zero_grad()
    enc_optim.zero_grad()  # fix: dec_optim.zero_grad()
    previous = torch.cat([torch.zeros_like(target[:1]), target[:-1]])
    scores = decoder(previous, encoder(source))
    loss = nn.functional.cross_entropy(scores.flatten(0, 1), target.flatten())
    loss.backward()  # also
    enc_optim.step()
    dec_optim.step()  # also
    return loss.item()


encoder, decoder = Encoder(), Decoder()
enc_optim = optim.Adam(encoder.parameters(), lr=0.01)
dec_optim = optim.Adam(decoder.parameters(), lr=0.01)
for it in range(1, 81):
    source = torch.randint(1, VOCAB, (LENGTH, 32))
    loss = train_step(source, source.flip(0), encoder, decoder, enc_optim, dec_optim)
    if it % 20 == 0:
        print("iteration %d loss %.3f" % (it, loss))
