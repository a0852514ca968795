"""// and % follow Python for negative numbers, while trunc division, fmod and casts go toward zero."""

import torch

values = torch.tensor([-11, -5, 5, 11])
print(values // 4, values % 4)
print(torch.div(values, 4, rounding_mode="trunc"), torch.fmod(values, 4))
print((values / 4).long())
print(torch.tensor([0.5, 1.5, 2.5, -1.5]).round())
