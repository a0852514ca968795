"""Devices do not mix, except for 0-d CPU tensors, CPU indices and explicit copies."""

import numpy as np
import torch

c = torch.tensor([1.0, 2.0, 3.0])
g = c.cuda()
same = "on the same device"
for name, action, phrase in [
    ("add", lambda: g + c, same),
    ("matmul", lambda: g[None] @ c[:, None], same),
    ("cat", lambda: torch.cat([g, c]), same),
    ("0-d gpu", lambda: c * g[0], same),
    ("gpu index", lambda: c[torch.tensor([0], device="cuda")], "indices should be either on cpu"),
    ("numpy", lambda: g.numpy(), "Use Tensor.cpu()"),
    ("asarray", lambda: np.asarray(g), "Use Tensor.cpu()"),
    ("pin", lambda: g.pin_memory(), "only dense CPU tensors"),
]:
    try:
        print(name, action())
    except Exception as e:
        print(name, type(e).__name__, phrase in str(e))
print(g * torch.tensor(2.0), g[torch.tensor([2, 0])], g[c > 1])
print(torch.zeros(3).copy_(g * 2), torch.zeros(3, device="cuda").copy_(c))
g[:2] = torch.tensor([8.0, 9.0])
print(g, g.numpy(force=True))
