"""zero_grad sets gradients to None, which skips a parameter, while a zero gradient lets momentum move it."""

import torch

for to_none in (True, False):
    w = torch.tensor([10.0], requires_grad=True)
    opt = torch.optim.SGD([w], lr=0.5, momentum=0.5)
    (4 * w).sum().backward()
    opt.step()
    if to_none:
        opt.zero_grad()
    else:
        opt.zero_grad(set_to_none=False)
    opt.step()
    print(w.grad, w)
