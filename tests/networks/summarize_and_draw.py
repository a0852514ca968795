"""A script for test_other_packages.py. It prints sections, each after a zero byte and a title."""

import re

import torch
from torch import nn
from torchinfo import summary
from torchviz import make_dot


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.lstm, self.head = nn.Embedding(9, 4), nn.LSTM(4, 3, 2, batch_first=True), nn.Linear(3, 2)

    def forward(self, words):
        return self.head(self.lstm(self.embed(words))[0])


def drawn(model, x, **options):
    """With the addresses that name the nodes replaced by small numbers."""
    source, numbers = make_dot(model(x), dict(model.named_parameters()), **options).source, {}
    return re.sub(r"\d{7,}", lambda found: str(numbers.setdefault(found[0], len(numbers))), source)


images = torch.ones(2, 1, 6, 6)
features = [nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2)]
MODELS = {
    "mlp": (nn.Sequential(nn.Linear(4, 3), nn.ReLU(), nn.Dropout(), nn.Linear(3, 2)), torch.ones(2, 4)),
    "convnet": (nn.Sequential(*features, nn.Flatten(), nn.Linear(8, 2)), images),
    "lazy": (nn.Sequential(nn.LazyConv2d(2, 3), nn.Flatten(), nn.LazyLinear(2)), images),
    "lstm": (Tagger(), torch.ones(2, 2).long()),
    "transformer": (
        nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 1),
        torch.ones(2, 3, 4),
    ),
}
COLUMNS = ["input_size", "output_size", "num_params", "params_percent", "kernel_size", "mult_adds", "trainable"]

for name, (model, x) in MODELS.items():
    print(f"\0summary of {name}")
    print(summary(model, verbose=0))
    print(summary(model, input_data=x, verbose=0, col_names=COLUMNS, row_settings=["var_names", "ascii_only"]))
    print(summary(model, x.shape, dtypes=[x.dtype], verbose=0, depth=5, mode="train"))
    summary(model, x.shape[1:], batch_dim=0, dtypes=[x.dtype], verbose=2, device="cpu")
    print(f"\0graph of {name}\n{drawn(model, x)}")
    print(f"\0details of {name}\n{drawn(model, x, show_attrs=True, show_saved=True)}")
