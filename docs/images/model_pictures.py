"""The pictures of ModelView."""

SETUP = """
import tensorkit as torch
from tensorkit import nn
from tensorkit.nn import functional as F
from tensorkit_widgets import ModelView

class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.proj = nn.Linear(32, 96), nn.Linear(32, 32)

    def forward(self, x):
        B, T, C = x.shape
        q, k, v = (each.view(B, T, 4, 8).transpose(1, 2) for each in self.qkv(x).chunk(3, dim=-1))
        scores = q @ k.mT / 8**0.5
        weights = scores.softmax(dim=-1)
        return self.proj((weights @ v).transpose(1, 2).reshape(B, T, C))

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.ln1, self.attn, self.ln2 = nn.LayerNorm(32), Attention(), nn.LayerNorm(32)
        self.mlp = nn.Sequential(nn.Linear(32, 128), nn.GELU(), nn.Linear(128, 32))

    def forward(self, x):
        x = x + self.attn(self.ln1(x))
        return x + self.mlp(self.ln2(x))

class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(50, 32), nn.Embedding(10, 32)
        self.blocks = nn.ModuleList(Block() for _ in range(12))
        self.ln, self.head = nn.LayerNorm(32), nn.Linear(32, 50, bias=False)
        self.head.weight = self.words.weight

    def forward(self, tokens):
        x = self.words(tokens) + self.places(torch.arange(10))
        for block in self.blocks:
            x = block(x)
        return self.head(self.ln(x))

class LeNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(1, 6, 5), nn.Conv2d(6, 16, 5)
        self.pool, self.fc = nn.MaxPool2d(2), nn.Linear(16 * 5 * 5, 10)

    def forward(self, images):
        x = self.pool(F.relu(self.conv1(images)))
        x = self.pool(F.relu(self.conv2(x)))
        return self.fc(x.flatten(1))

torch.manual_seed(0)
model, tokens = Transformer(), torch.randint(50, (2, 10))
"""


def click(words):
    def act(output):
        output.page.set_viewport_size({"width": 1100, "height": 1100})  # JupyterLab's own bars take some of it.
        output.locator(".box:visible", has_text=words).first.click()

    return act


PICTURES = {
    "model/transformer": ('ModelView(model, tokens).name_axes("batch time")', click("ln1")),
    "model/attention": (
        'ModelView(model.blocks[0].attn, torch.randn(4, 10, 32) * 3).name_axes("batch time features")',
        click("softmax"),
    ),
    "model/failure": ('ModelView(LeNet(), torch.rand(4, 1, 28, 28)).name_axes("batch channels height width")', None),
}
