"""Within one dtype category a 0-d tensor does not widen the result, but a one-element vector does."""

import torch

small = torch.tensor([3, 4], dtype=torch.int16)
single = torch.tensor([3.0, 4.0])
print((small + torch.tensor(2)).dtype, (small + torch.tensor([2])).dtype, (small + 2).dtype)
wide = torch.tensor(2.0, dtype=torch.float64)
print((single * wide).dtype, (single * wide.view(1)).dtype, (single[0] * wide).dtype)
print((small * wide).dtype, (small * 2.0).dtype)
