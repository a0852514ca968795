"""Views from chunk and unbind cannot be edited in place while tracked, but plain slices can."""

import torch

leaf = torch.tensor([1.0, 2.0, 3.0, 4.0], requires_grad=True)
try:
    (leaf * 2).chunk(2)[0].add_(1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "returns multiple views" in str(e))
try:
    (leaf * 2).unbind()[0].add_(1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "returns multiple views" in str(e))
doubled = leaf * 2
doubled[:2].add_(1)
print(doubled)
untracked = torch.zeros(4)
untracked.chunk(2)[1].add_(3)
print(untracked)
