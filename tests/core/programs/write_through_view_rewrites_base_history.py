"""An in-place write through a view changes the gradient of the base and of sibling views."""

import torch

leaf = torch.tensor([1.0, 2.0, 3.0, 4.0], requires_grad=True)
base = leaf * 1
front, middle = base[:2], base[1:3]
print(middle)
front.mul_(5)
print(base)
print(middle)
middle.sum().backward(retain_graph=True)
print(leaf.grad)
leaf.grad = None
base.sum().backward()
print(leaf.grad)
