"""Models of several kinds, each with its inputs, written once for both libraries."""

import math


def mlp(torch, widths=(4, 16, 16, 3)):
    nn, layers = torch.nn, []
    for inputs, outputs in zip(widths, widths[1:], strict=False):  # noqa: RUF007
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers[:-1]), torch.randn(8, widths[0])


def resnet(torch):
    nn, F = torch.nn, torch.nn.functional

    class Block(nn.Module):
        def __init__(self, inputs, outputs, stride=1):
            super().__init__()
            self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
            self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
            self.relu = nn.ReLU(inplace=True)
            self.shortcut = nn.Conv2d(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

        def forward(self, x):
            out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
            out += self.shortcut(x)
            return self.relu(out)

    class ResNet(nn.Module):
        def __init__(self):
            super().__init__()
            self.stem = nn.Conv2d(3, 8, 3, padding=1)
            self.blocks = nn.Sequential(Block(8, 8), Block(8, 8), Block(8, 8), Block(8, 16, 2))
            self.head = nn.Linear(16, 10)

        def forward(self, images):
            return self.head(F.adaptive_avg_pool2d(self.blocks(self.stem(images)), 1).flatten(1))

    return ResNet(), torch.randn(2, 3, 16, 16)


def lstm(torch):
    nn = torch.nn

    class Tagger(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.lstm = nn.Embedding(20, 6), nn.LSTM(6, 12, num_layers=2, batch_first=True)
            self.tags, self.mood = nn.Linear(12, 5), nn.Linear(12, 2)

        def forward(self, tokens):
            states, (last, _) = self.lstm(self.embed(tokens))
            return {"tags": self.tags(states), "mood": self.mood(last[-1])}

    return Tagger(), torch.randint(0, 20, (3, 7))


def unrolled(torch, length=9):
    nn = torch.nn

    class Unrolled(nn.Module):
        def __init__(self):
            super().__init__()
            self.read, self.carry = nn.Linear(3, 5), nn.Linear(5, 5)

        def forward(self, x):
            state, states = torch.zeros(len(x), 5), []
            for time in range(x.shape[1]):
                state = torch.tanh(self.read(x[:, time]) + self.carry(state))
                states.append(state)
            return torch.stack(states, 1)

    return Unrolled(), torch.randn(2, length, 3)


def transformer(torch):
    model = torch.nn.Transformer(16, 2, 3, 3, dim_feedforward=32)
    return model, torch.randn(5, 2, 16), torch.randn(7, 2, 16)


def gpt(torch, layers=12, width=32, heads=4, words=50, batch=2, length=10):
    nn, F = torch.nn, torch.nn.functional

    class Attention(nn.Module):
        def __init__(self):
            super().__init__()
            self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
            self.register_buffer("mask", torch.ones(length, length).tril())

        def forward(self, x):
            B, T, C = x.shape
            q, k, v = (each.view(B, T, heads, C // heads).transpose(1, 2) for each in self.qkv(x).split(C, dim=2))
            scores = q @ k.transpose(-2, -1) / math.sqrt(C // heads)
            weights = F.softmax(scores.masked_fill(self.mask[:T, :T] == 0, -math.inf), dim=-1)
            return self.proj((weights @ v).transpose(1, 2).reshape(B, T, C))

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.ln1, self.attn, self.ln2 = nn.LayerNorm(width), Attention(), nn.LayerNorm(width)
            self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

        def forward(self, x):
            x = x + self.attn(self.ln1(x))
            return x + self.mlp(self.ln2(x))

    class GPT(nn.Module):
        def __init__(self):
            super().__init__()
            self.wte, self.wpe, self.drop = nn.Embedding(words, width), nn.Embedding(length, width), nn.Dropout(0.1)
            self.blocks = nn.ModuleList(Block() for _ in range(layers))
            self.ln, self.head = nn.LayerNorm(width), nn.Linear(width, words, bias=False)
            self.head.weight = self.wte.weight

        def forward(self, tokens):
            x = self.drop(self.wte(tokens) + self.wpe(torch.arange(tokens.shape[1], device=tokens.device)))
            for block in self.blocks:
                x = block(x)
            return self.head(self.ln(x))

    return GPT(), torch.randint(0, words, (batch, length))


def unet(torch):
    nn, F = torch.nn, torch.nn.functional

    def convolve(inputs, outputs):
        return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU())

    class UNet(nn.Module):
        def __init__(self):
            super().__init__()
            self.down1, self.down2, self.middle = convolve(1, 4), convolve(4, 8), convolve(8, 8)
            self.up2, self.up1 = convolve(16, 4), convolve(8, 1)

        def forward(self, x):
            first = self.down1(x)
            second = self.down2(F.max_pool2d(first, 2))
            x = self.middle(F.max_pool2d(second, 2))
            x = self.up2(torch.cat([F.interpolate(x, scale_factor=2), second], 1))
            return self.up1(torch.cat([F.interpolate(x, scale_factor=2), first], 1))

    return UNet(), torch.randn(1, 1, 16, 16)


def siamese(torch):
    nn, F = torch.nn, torch.nn.functional

    class Siamese(nn.Module):
        def __init__(self):
            super().__init__()
            self.encode, self.scale = nn.Linear(4, 6), nn.Parameter(torch.ones(6))

        def forward(self, pair):
            left, right = self.encode(pair["left"]), self.encode(pair["right"])
            gap = (left - right) * self.scale
            if gap.abs().sum() > 0:
                gap = F.relu(gap)
            return gap, F.linear(gap, self.encode.weight.T)

    return Siamese(), {"left": torch.randn(3, 4), "right": torch.randn(3, 4)}


def wrong_flatten(torch):
    nn, F = torch.nn, torch.nn.functional

    class LeNet(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv1, self.conv2, self.pool = nn.Conv2d(1, 6, 5), nn.Conv2d(6, 16, 5), nn.MaxPool2d(2)
            self.fc = nn.Linear(16 * 5 * 5, 10)

        def forward(self, x):
            x = self.pool(F.relu(self.conv1(x)))
            x = self.pool(F.relu(self.conv2(x)))
            return self.fc(x.flatten(1))

    return LeNet(), torch.randn(4, 1, 28, 28)


WORKING = [mlp, resnet, lstm, unrolled, transformer, unet, siamese]
