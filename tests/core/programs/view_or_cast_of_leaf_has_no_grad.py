"""Views and real casts of a leaf are non-leaves, and their gradient lands on the original."""

import warnings

import torch

warnings.simplefilter("ignore")
flat = torch.tensor([1.0, 2.0, 3.0, 4.0], requires_grad=True)
square, precise = flat.view(2, 2), flat.double()
print(square.is_leaf, precise.is_leaf, flat.float() is flat, flat.to("cpu") is flat)
(square[0].sum() + 10 * precise.sum()).backward()
print(square.grad, precise.grad)
print(flat.grad)
