"""An optimizer loaded straight from another's state_dict shares its momentum, so a step of one moves both."""

import torch

a, b = torch.zeros(2, requires_grad=True), torch.zeros(2, requires_grad=True)
first, second = (torch.optim.SGD([each], lr=0.1, momentum=0.5) for each in (a, b))
a.grad, b.grad = torch.ones(2), torch.ones(2)
first.step()
second.load_state_dict(first.state_dict())
print(first.state[a]["momentum_buffer"].data_ptr() == second.state[b]["momentum_buffer"].data_ptr())
second.step()
print(first.state[a]["momentum_buffer"])
first.step()
print(a.detach(), b.detach())
