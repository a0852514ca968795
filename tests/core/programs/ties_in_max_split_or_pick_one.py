"""On ties max() and amax share the gradient, max(dim) picks the first, and maximum halves it."""

import torch

functions = {
    "max": lambda v: v.max(),
    "amax": lambda v: v.amax(0),
    "max dim": lambda v: v.max(0).values,
    "maximum": lambda v: torch.maximum(v[1], v[3]),
    "maximum of itself": lambda v: torch.maximum(v[1], v[1]),
}
for label, function in functions.items():
    v = torch.tensor([1.0, 6.0, 6.0, 6.0, 6.0], requires_grad=True)
    function(v).backward()
    print(label, v.grad)
print(torch.tensor([[4, 9, 9], [8, 8, 2]]).max(dim=1))
