"""Images permuted from (N, H, W, C) stay channels-last through a convolution, so view() fails."""

import torch

torch.manual_seed(0)
images = torch.rand(2, 4, 4, 3).permute(0, 3, 1, 2)
features = torch.nn.Conv2d(3, 2, 3)(images).relu()
print(features.stride(), features.is_contiguous())
print(torch.nn.functional.dropout(features).flatten(1) != 0)
try:
    print(features.view(2, -1).shape)
except RuntimeError as e:
    print(type(e).__name__, str(e)[:27])
