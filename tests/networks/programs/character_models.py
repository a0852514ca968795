"""A bigram table, then an MLP and a GRU over embeddings."""

import torch
import torch.nn.functional as F
from torch import nn

words = [
    "anna",
    "bella",
    "carl",
    "dora",
    "emil",
    "fiona",
    "gus",
    "hanna",
    "ida",
    "jonas",
    "karla",
    "leo",
    "mila",
    "nora",
    "otto",
]
chars = [".", *sorted(set("".join(words)))]
stoi = {c: i for i, c in enumerate(chars)}
V = len(chars)
N = torch.zeros((V, V), dtype=torch.int32)
for w in words:
    for a, b in zip("." + w, w + ".", strict=False):
        N[stoi[a], stoi[b]] += 1
print(N[0])

P = (N + 1).float()
P /= P.sum(1, keepdims=True)
g = torch.Generator().manual_seed(2147483647)
print([chars[torch.multinomial(P[i], num_samples=1, replacement=True, generator=g).item()] for i in range(8)])

ll = sum((torch.log(P[stoi[a], stoi[b]]) for a, b in zip(".anna", "anna.", strict=False)))
print(f"ll={ll!r} {-ll / 5:.4f}")

X, Y = ([], [])
for w in words:
    ctx = [0] * 3
    for c in w + ".":
        X.append(ctx)
        Y.append(stoi[c])
        ctx = [*ctx[1:], stoi[c]]
X, Y = (torch.tensor(X), torch.tensor(Y))
print(F.one_hot(Y[:2], num_classes=V).float())

C = torch.randn((V, 4), generator=g)
W1 = torch.randn((12, 20), generator=g) * 0.3
W2 = torch.randn((20, V), generator=g) * 0.1
gain = torch.ones((1, 20))
params = [C, W1, W2, gain]
for p in params:
    p.requires_grad = True
print(sum(p.nelement() for p in params), torch.cat(torch.unbind(C[X], 1), 1).shape)

for _i in range(50):
    ix = torch.randint(0, X.shape[0], (16,), generator=g)
    h = C[X[ix]].view(-1, 12) @ W1
    h = torch.tanh(gain * (h - h.mean(0, keepdim=True)) / h.std(0, keepdim=True))
    h.retain_grad()
    loss = F.cross_entropy(h @ W2, Y[ix])
    for p in params:
        p.grad = None
    loss.backward()
    for p in params:
        p.data += -0.1 * p.grad
print(f"{loss.item():.4f}", f"{h.mean():+.2f} {h.grad.std():e}", (h.abs() > 0.97).float().mean())

hy, hx = torch.histogram(h.detach(), bins=5, density=True)
print(hy, hx)

torch.manual_seed(0)
m = nn.Sequential(
    nn.Embedding(V, 4), nn.Flatten(), nn.Linear(12, 8, bias=False), nn.BatchNorm1d(8), nn.Tanh(), nn.Linear(8, V)
)
print(F.cross_entropy(m(X), Y), m[3].running_mean)

gru = nn.GRU(4, 6, num_layers=2, batch_first=True)
out, h = gru(m[0](X[:2]))
print(out[:, -1])

cell = nn.RNNCell(4, 3)
print(cell(m[0](Y[:2])))
