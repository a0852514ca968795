"""The work that compare.py times. tensorkit and PyTorch run the same text, and the others the nearest that they can."""

from typing import NamedTuple


class Code(NamedTuple):
    setup: str
    timed: str


class Work(NamedTuple):
    torch: Code
    target: float | None = None  # the most that tensorkit should take, as a multiple of PyTorch
    mygrad: Code | None = None
    numpy: Code | None = None  # the bare arithmetic, with derivatives written out by hand


def dense_step(inputs, hidden, batch, target=None):
    layers = f"nn.Linear({inputs}, {hidden}), nn.ReLU(), nn.Linear({hidden}, 10)"
    weights = f"({inputs}, {hidden}), ({hidden},), ({hidden}, 10), (10,)"
    return Work(
        _torch_step(layers, (batch, inputs)),
        target,
        _mygrad_step(weights, (batch, inputs), "relu(x @ p[0] + p[1]) @ p[2] + p[3]"),
        Code(_arrays(weights, (batch, inputs)), _DENSE_BY_HAND),
    )


def _torch_step(layers, shape):
    return Code(
        f"nn = torch.nn\nmodel = nn.Sequential({layers}).to(device)\n"
        f"x, y = torch.randn{shape}.to(device), torch.randint(10, ({shape[0]},)).to(device)\n"
        "optimizer = torch.optim.SGD(model.parameters(), lr=0.01)",
        "optimizer.zero_grad(); nn.functional.cross_entropy(model(x), y).backward(); optimizer.step()",
    )


def _arrays(weights, shape):
    return (
        f"p = [0.05 * np.random.randn(*each).astype('float32') for each in ({weights})]\n"
        f"x, y = np.random.randn{shape}.astype('float32'), np.random.randint(10, size={shape[0]})\n"
    )


def _mygrad_step(weights, shape, scores):
    return Code(
        "from mygrad.nnet import conv_nd, max_pool, relu, softmax_crossentropy\n"
        f"{_arrays(weights, shape)}p = [mg.tensor(each) for each in p]",
        f"softmax_crossentropy({scores}, y).backward()\nfor each in p: each.data -= 0.01 * each.grad",
    )


_DENSE_BY_HAND = """
h = np.maximum(x @ p[0] + p[1], 0)
scores = h @ p[2] + p[3]
shifted = scores - scores.max(1, keepdims=True)
logs = shifted - np.log(np.exp(shifted).sum(1, keepdims=True))
loss = -logs[np.arange(len(y)), y].mean()
to_scores = np.exp(logs)
to_scores[np.arange(len(y)), y] -= 1
to_scores /= len(y)
to_h = to_scores @ p[2].T * (h > 0)
for each, grad in zip(p, (x.T @ to_h, to_h.sum(0), h.T @ to_scores, to_scores.sum(0))): each -= 0.01 * grad
"""
_CHAIN_BY_HAND = """
zs = [x]
for _ in range(50): zs.append(np.tanh(zs[-1] * x + y))
grad, to_x, to_y = np.ones_like(x), np.zeros_like(x), np.zeros_like(x)
for step in range(50, 0, -1):
    grad = grad * (1 - zs[step] * zs[step])
    to_y += grad
    to_x += grad * zs[step - 1]
    grad = grad * x
to_x += grad
"""
_TRANSFORMER = """
nn, F = torch.nn, torch.nn.functional

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm1, self.qkv, self.mix = nn.LayerNorm(48), nn.Linear(48, 3 * 48), nn.Linear(48, 48)
        self.mlp = nn.Sequential(nn.LayerNorm(48), nn.Linear(48, 4 * 48), nn.GELU(), nn.Linear(4 * 48, 48))

    def forward(self, x):
        q, k, v = (each.view(16, 32, 4, 12).transpose(1, 2) for each in self.qkv(self.norm1(x)).split(48, dim=2))
        weights = (q @ k.transpose(-2, -1) / 12**0.5).masked_fill(future, float("-inf")).softmax(-1)
        x = x + self.mix((weights @ v).transpose(1, 2).reshape(16, 32, 48))
        return x + self.mlp(x)

tokens, places = nn.Embedding(65, 48), nn.Embedding(32, 48)
layers = nn.Sequential(Block(), Block(), nn.LayerNorm(48), nn.Linear(48, 65))
optimizer = torch.optim.AdamW([*tokens.parameters(), *places.parameters(), *layers.parameters()], lr=1e-3)
x, y, future = torch.randint(65, (16, 32)), torch.randint(65, (16 * 32,)), torch.ones(32, 32).triu(1).bool()
loss = lambda: F.cross_entropy(layers(tokens(x) + places(torch.arange(32))).view(-1, 65), y)
"""
_TWO_ARRAYS = "x, y = np.random.rand(2, 5, 6).astype('float32')"
_TWO_FOR_MYGRAD = _TWO_ARRAYS + "\nx, y = mg.tensor(x, constant={0}), mg.tensor(y, constant={0})"
_TWO = "x, y = torch.rand(5, 6, requires_grad={0}), torch.rand(5, 6, requires_grad={0})"


def _one_operation(text, target):
    return Work(
        Code(_TWO.format(False), text), target, Code(_TWO_FOR_MYGRAD.format(True), text), Code(_TWO_ARRAYS, text)
    )


ON_CPU = {
    "Add two 5×6 tensors": _one_operation("x + y", 1.0),
    "`x[1:, ::2]`": _one_operation("x[1:, ::2]", 1.2),
    "50 times `z = (z * x + y).tanh()`, then backward": Work(
        Code(_TWO.format(True), "z = x\nfor _ in range(50): z = (z * x + y).tanh()\nz.sum().backward()"),
        1.2,
        Code(_TWO_FOR_MYGRAD.format(False), "z = x\nfor _ in range(50): z = mg.tanh(z * x + y)\nz.sum().backward()"),
        Code(_TWO_ARRAYS, _CHAIN_BY_HAND),
    ),
    "SGD step, 64→48→10, batch 32": dense_step(64, 48, 32, 1.0),
    "SGD step, 784→512→10, batch 256": dense_step(784, 512, 256, 1.3),
    "SGD step, two 3×3 convolutions and a pool on 64×1×28×28": Work(
        _torch_step(
            "nn.Conv2d(1, 8, 3), nn.ReLU(), nn.Conv2d(8, 16, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), "
            "nn.Linear(2304, 10)",
            (64, 1, 28, 28),
        ),
        1.8,
        _mygrad_step(
            "(8, 1, 3, 3), (8, 1, 1), (16, 8, 3, 3), (16, 1, 1), (2304, 10), (10,)",
            (64, 1, 28, 28),
            "max_pool(relu(conv_nd(relu(conv_nd(x, p[0], stride=1) + p[1]), p[2], stride=1) + p[3]), (2, 2), 2)"
            ".reshape(64, -1) @ p[4] + p[5]",
        ),
    ),
    "AdamW step, transformer of 2 layers, width 48 and 4 heads, on 16×32 tokens": Work(
        Code(_TRANSFORMER, "optimizer.zero_grad(); loss().backward(); optimizer.step()"), 2.5
    ),
}


def _waiting(work):
    """A GPU only queues its work, so the clock has to wait for it."""
    return Work(Code(work.torch.setup, work.torch.timed + "; torch.cuda.synchronize()"))


ON_GPU = {
    "SGD step, 64→32→10, batch 32": _waiting(dense_step(64, 32, 32)),
    "SGD step, 1024→4096→10, batch 8192": _waiting(dense_step(1024, 4096, 8192)),
}

START_UP_TARGET = 0.2
START_UP = {
    "tensorkit": "import tensorkit as torch; (torch.ones(3, requires_grad=True) * 2).sum().backward()",
    "PyTorch": "import torch; (torch.ones(3, requires_grad=True) * 2).sum().backward()",
    "MyGrad": "import mygrad as mg; (mg.ones(3) * 2).sum().backward()",
    "NumPy": "import numpy as np; (np.ones(3) * 2).sum()",
}
