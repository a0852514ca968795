"""A hook stays with the value from before an in-place edit, while retain_grad follows the new value."""

import torch

leaf = torch.tensor([1.0, 2.0], requires_grad=True)
middle = leaf + 1
middle.retain_grad()
middle.register_hook(lambda g: print("registered early", g))
middle.mul_(7)
middle.register_hook(lambda g: print("registered late", g))
middle.register_hook(lambda g: g * 2)
middle.sum().backward()
print(middle.grad, leaf.grad)
