"""In-place arithmetic on an expanded tensor is refused, although fill_ is allowed."""

import torch

column = torch.tensor([[3.0], [7.0]])
wide = column.expand(2, 3)
try:
    wide += 1
    print("no error")
except Exception as e:
    print(type(e).__name__, "more than one element" in str(e))
print(column)
print(wide.clone().add_(1))
wide.fill_(5)
print(column)
