"""padding="same" puts an even kernel's extra zero at the end, and cannot go with a stride."""

import torch
import torch.nn.functional as F

image = torch.arange(1.0, 10.0).view(1, 1, 3, 3).requires_grad_()
result = F.conv2d(image, torch.ones(1, 1, 2, 2), padding="same")
print(result)
result.sum().backward()
print(image.grad)
for options in ({"padding": "same", "stride": 2}, {"padding": "SAME"}):
    try:
        torch.nn.Conv2d(1, 1, 3, **options)
    except Exception as e:
        print(type(e).__name__, str(e).splitlines()[0][:29])
