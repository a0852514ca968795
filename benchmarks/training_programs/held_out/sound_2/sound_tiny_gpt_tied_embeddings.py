import math

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(7)
V, T, C, H = 11, 8, 16, 2


class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        self.wte, self.wpe = nn.Embedding(V, C), nn.Embedding(T, C)
        self.ln1, self.ln2 = nn.LayerNorm(C), nn.LayerNorm(C)
        self.qkv = nn.Linear(C, 3 * C)
        self.mlp = nn.Sequential(nn.Linear(C, 32), nn.GELU(), nn.Linear(32, C))
        self.lm_head = nn.Linear(C, V, bias=False)
        self.wte.weight = self.lm_head.weight
        nn.init.normal_(self.wpe.weight, std=0.05)
        self.register_buffer("future", torch.ones(T, T).triu(1).bool())

    def forward(self, idx):
        B = idx.size(0)
        x = self.wte(idx) + self.wpe(torch.arange(T))
        q, k, v = self.qkv(self.ln1(x)).view(B, T, 3, H, C // H).permute(2, 0, 3, 1, 4)
        att = (q @ k.transpose(-2, -1) / math.sqrt(C // H)).masked_fill(self.future, -math.inf)
        x = x + (att.softmax(-1) @ v).transpose(1, 2).reshape(B, T, C)
        return self.lm_head(x + self.mlp(self.ln2(x)))


gpt = GPT()
optimizer = torch.optim.AdamW(gpt.parameters(), lr=0.01)
for it in range(80):
    counting = (torch.randint(V, (20, 1)) + torch.arange(T + 1)) % V
    loss = F.cross_entropy(gpt(counting[:, :-1]).view(-1, V), counting[:, 1:].reshape(-1))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print("loss", loss.item())
