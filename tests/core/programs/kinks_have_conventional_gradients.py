"""Functions with equal values can have different gradients exactly at their kink."""

import torch

recipes = {
    "relu": lambda v: v.relu(),
    "clamp": lambda v: v.clamp(min=0),
    "maximum": lambda v: torch.maximum(v, torch.zeros(3)),
    "abs": lambda v: v.abs(),
}
for label, recipe in recipes.items():
    v = torch.tensor([-2.0, 0.0, 2.0], requires_grad=True)
    recipe(v).sum().backward()
    print(label, v.grad)
