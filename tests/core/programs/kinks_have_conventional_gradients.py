"""Functions with equal values can have different gradients exactly at their kink."""

import torch

functions = {
    "relu": lambda v: v.relu(),
    "clamp": lambda v: v.clamp(min=0),
    "maximum": lambda v: torch.maximum(v, torch.zeros(3)),
    "abs": lambda v: v.abs(),
}
for label, function in functions.items():
    v = torch.tensor([-2.0, 0.0, 2.0], requires_grad=True)
    function(v).sum().backward()
    print(label, v.grad)
