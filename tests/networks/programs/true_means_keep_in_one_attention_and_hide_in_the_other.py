"""One boolean mask hides the future from MultiheadAttention, and the past from scaled_dot_product_attention."""

import torch
import torch.nn.functional as F

future = torch.ones(3, 3, dtype=torch.bool).triu(1)
flat = torch.zeros(1, 1, 3, 3)
marks = torch.eye(3).view(1, 1, 3, 3)
print(F.scaled_dot_product_attention(flat, flat, marks, attn_mask=future))
print(F.scaled_dot_product_attention(flat, flat, marks, attn_mask=~future))
print(F.scaled_dot_product_attention(flat, flat, marks, is_causal=True))
torch.manual_seed(0)
layer = torch.nn.MultiheadAttention(3, 1)
print(layer(flat[0, 0], flat[0, 0], flat[0, 0], attn_mask=future)[1].detach())
