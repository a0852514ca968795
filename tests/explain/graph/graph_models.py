"""Small networks of the usual kinds, for either library."""


def mlp(torch):
    nn = torch.nn
    return nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 1)), torch.randn(2, 3)


def deep(torch):
    nn = torch.nn
    return nn.Sequential(*[each for _ in range(20) for each in (nn.Linear(4, 4), nn.Tanh())]), torch.randn(2, 4)


def rnn(torch):
    class Rnn(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.i2h, self.h2h, self.out = torch.nn.Linear(3, 4), torch.nn.Linear(4, 4), torch.nn.Linear(4, 1)

        def forward(self, x):
            h = torch.zeros(2, 4)
            for t in range(12):
                h = torch.tanh(self.i2h(x[t]) + self.h2h(h))
            return self.out(h)

    return Rnn(), torch.randn(12, 2, 3)


def resnet(torch):
    nn = torch.nn

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv, self.norm = nn.Conv2d(2, 2, 3, padding=1), nn.BatchNorm2d(2)

        def forward(self, x):
            return (x + self.norm(self.conv(x))).relu()

    layers = nn.Conv2d(1, 2, 3), Block(), Block(), Block(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3)
    return nn.Sequential(*layers), torch.randn(2, 1, 6, 6)


def lstm(torch):
    class Tagger(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm, self.out = torch.nn.LSTM(3, 4, batch_first=True), torch.nn.Linear(4, 2)

        def forward(self, x):
            return self.out(self.lstm(x)[0][:, -1])

    return Tagger(), torch.randn(2, 4, 3)


def gpt(torch):
    nn = torch.nn

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.qkv = nn.LayerNorm(4), nn.Linear(4, 12)
            self.mlp = nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.Linear(8, 4))

        def forward(self, x):
            q, k, v = self.qkv(self.norm(x)).split(4, dim=2)
            weights = (q @ k.transpose(1, 2) / 2).softmax(-1)
            x = x + weights @ v
            return x + self.mlp(x)

    class Gpt(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.head = nn.Embedding(5, 4), nn.Linear(4, 5, bias=False)
            self.blocks = nn.ModuleList([Block(), Block(), Block()])
            self.head.weight = self.embed.weight

        def forward(self, tokens):
            x = self.embed(tokens)
            for block in self.blocks:
                x = block(x)
            return self.head(x)

    return Gpt(), torch.randint(5, (2, 3))
