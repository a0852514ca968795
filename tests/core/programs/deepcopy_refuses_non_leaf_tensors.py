"""deepcopy copies a leaf together with its grad but refuses a tensor that has history."""

import copy

import torch

leaf = torch.tensor([2.0, 3.0], requires_grad=True)
product = leaf.prod()
product.backward()
twin = copy.deepcopy(leaf)
leaf.grad.zero_()
print(twin, twin.grad)
try:
    copy.deepcopy(product)
    print("no error")
except Exception as e:
    print(type(e).__name__, "created explicitly by the user" in str(e))
print(copy.deepcopy(product.detach()))
