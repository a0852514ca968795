"""Writing w = w - step makes a new tensor that is either a non-leaf or not tracked at all."""

import warnings

import torch

warnings.simplefilter("ignore")
w = torch.tensor(6.0, requires_grad=True)
(w * w).backward()
w = w - 0.25 * w.grad
(w * w).backward()
print(w, w.is_leaf, w.grad)
w = torch.tensor(6.0, requires_grad=True)
(w * w).backward()
with torch.no_grad():
    w = w - 0.25 * w.grad
print(w, w.requires_grad)
try:
    (w * w).backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "does not require grad" in str(e))
