"""squeeze without a dimension also removes a batch axis that happens to have size one."""

import torch

for batch in (4, 1):
    scores = torch.zeros(batch, 1)
    print(scores.squeeze().shape, scores.squeeze(1).shape, scores.squeeze(0).shape)
lone = torch.zeros(1, 3, 1).squeeze()
try:
    lone.argmax(dim=1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "Dimension out of range" in str(e))
