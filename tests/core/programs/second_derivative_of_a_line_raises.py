"""The second derivative of a straight line is an error or None instead of zero."""

import torch

t = torch.tensor(4.0, requires_grad=True)
(constant,) = torch.autograd.grad(7 * t + 2, t, create_graph=True)
print(constant)
try:
    torch.autograd.grad(constant, t)
    print("no error")
except Exception as e:
    print(type(e).__name__, "does not require grad" in str(e))
k = torch.tensor(7.0, requires_grad=True)
(derivative,) = torch.autograd.grad(k * t, t, create_graph=True)
try:
    torch.autograd.grad(derivative, t, retain_graph=True)
    print("no error")
except Exception as e:
    print(type(e).__name__, "been used in the graph" in str(e))
print(torch.autograd.grad(derivative, t, allow_unused=True, retain_graph=True))
print(torch.autograd.grad(derivative, t, materialize_grads=True)[0].item())
