"""clone and pointwise operations keep a transposed layout, so clone().view can still fail."""

import torch

turned = torch.arange(8.0).view(2, 4).t()
print(turned.stride(), turned.clone().stride(), (turned * 3).stride(), torch.zeros_like(turned).stride())
try:
    turned.clone().view(8)
    print("no error")
except Exception as e:
    print(type(e).__name__, "view size is not compatible" in str(e))
print(turned.clone(memory_format=torch.contiguous_format).view(8))
print(torch.arange(12).view(3, 4)[:, ::2].clone().stride())
