"""Scaling a tracked tensor makes a non-leaf whose grad stays None unless retain_grad is called."""

import warnings

import torch

scaled = torch.ones(2, requires_grad=True) * 0.25
(scaled * 8).sum().backward()
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    print(scaled.is_leaf, scaled.grad)
print([(w.category.__name__, "is not a leaf Tensor" in str(w.message)) for w in seen])
kept = torch.ones(2, requires_grad=True) * 0.25
kept.retain_grad()
proper = (torch.ones(2) * 0.25).requires_grad_()
(kept * 8 + proper * 6).sum().backward()
print(kept.grad, proper.grad)
try:
    torch.optim.SGD([scaled], lr=0.1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "optimize a non-leaf Tensor" in str(e))
