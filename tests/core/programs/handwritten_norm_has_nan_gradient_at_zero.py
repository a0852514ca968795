"""At the origin norm has gradient zero, but the square root of a sum of squares gives nan."""

import torch

functions = {
    "norm": lambda v: v.norm(),
    "by hand": lambda v: (v * v).sum().sqrt(),
    "with epsilon": lambda v: ((v * v).sum() + 1e-6).sqrt(),
    "plain sqrt": lambda v: v.sqrt().sum(),
    "std": lambda v: v.std(),
}
for label, function in functions.items():
    origin = torch.zeros(3, requires_grad=True)
    function(origin).backward()
    print(label, origin.grad)
