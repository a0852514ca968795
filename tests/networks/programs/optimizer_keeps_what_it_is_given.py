"""An optimizer keeps the caller's group dict and a loaded state's tensors, and AdamW stays decoupled after a load."""

import torch


def weight():
    w = torch.ones(1, requires_grad=True)
    w.grad = torch.ones(1)
    return w


w = weight()
group = {"params": [w]}
optimizer = torch.optim.SGD([group], lr=0.1)
group["lr"] = 1.0
optimizer.step()
print("own group dict", w.detach())

w = weight()
first, second = (torch.optim.SGD([each], lr=0.1, momentum=0.5) for each in (w, weight()))
first.step()
second.load_state_dict(first.state_dict())
second.step()
print("loaded state", first.state[w]["momentum_buffer"])

w = weight()
optimizer = torch.optim.AdamW([w])
optimizer.load_state_dict(torch.optim.Adam([w], lr=0.1, weight_decay=0.5).state_dict())
optimizer.step()
print("AdamW from Adam", w.detach())
