"""A small GPT, trained and sampled, and the built-in attention layers."""

import math

import torch
import torch.nn as nn
from torch.nn import functional as F

torch.manual_seed(1337)
data = torch.randint(12, (200,))
T = 8


def batch():
    ix = torch.randint(len(data) - T, (4,))
    return (torch.stack([data[i : i + T] for i in ix]), torch.stack([data[i + 1 : i + T + 1] for i in ix]))


print(batch())


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv = nn.Linear(16, 48, bias=False)
        self.ln = nn.LayerNorm(16)
        self.drop = nn.Dropout(0.1)
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 16))
        self.register_buffer("tril", torch.tril(torch.ones(T, T)))

    def forward(self, x):
        B, t, C = x.shape
        q, k, v = (u.view(B, t, 2, 8).transpose(1, 2) for u in self.qkv(self.ln(x)).split(16, dim=2))
        a = (q @ k.transpose(-2, -1) / math.sqrt(8)).masked_fill(self.tril[:t, :t] == 0, float("-inf"))
        x = x + (self.drop(F.softmax(a, dim=-1)) @ v).transpose(1, 2).contiguous().view(B, t, C)
        return x + self.mlp(x)


class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        self.t = nn.ModuleDict(
            {"tok": nn.Embedding(12, 16), "pos": nn.Embedding(T, 16), "h": nn.ModuleList([Block() for _ in range(2)])}
        )
        self.head = nn.Linear(16, 12, bias=False)
        self.t.tok.weight = self.head.weight
        self.apply(lambda m: isinstance(m, nn.Linear) and torch.nn.init.normal_(m.weight, mean=0.0, std=0.02))

    def forward(self, i):
        x = self.t.tok(i) + self.t.pos(torch.arange(i.size(1), device=i.device))
        for b in self.t.h:
            x = b(x)
        return self.head(x)


m = GPT()
print(m)

opt = torch.optim.AdamW(m.parameters(), lr=0.01, betas=(0.9, 0.95))
for _i in range(10):
    x, y = batch()
    loss = F.cross_entropy(m(x).view(-1, 12), y.view(-1), ignore_index=-1)
    opt.zero_grad(set_to_none=True)
    loss.backward()
    n = torch.nn.utils.clip_grad_norm_(m.parameters(), 1.0)
    opt.step()
print(loss, n)

idx = torch.zeros((1, 1), dtype=torch.long)
for _ in range(10):
    logits = m(idx[:, -T:])[:, -1, :]
    v, _ = torch.topk(logits, 4)
    logits[logits < v[:, [-1]]] = -float("Inf")
    idx = torch.cat((idx, torch.multinomial(F.softmax(logits, dim=-1), num_samples=1)), dim=1)
print(idx[0].tolist())

q = torch.randn(1, 3, 4)
print(F.scaled_dot_product_attention(q, q, q, is_causal=True))

mha = nn.MultiheadAttention(4, 2, batch_first=True)
print(mha(q, q, q))

enc = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0, batch_first=True), 2)
print(enc(q))
