"""A float mask of ones and zeros is added to the scores, so it hides nothing."""

import torch

torch.manual_seed(0)
layer = torch.nn.MultiheadAttention(4, 1)
same = torch.ones(3, 4)
lower = torch.ones(3, 3).tril()
for mask in (lower, lower.log(), lower == 0, lower.long()):
    try:
        print(layer(same, same, same, attn_mask=mask)[1].detach())
    except Exception as e:
        print(type(e).__name__, str(e).splitlines()[0])
