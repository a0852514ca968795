"""A custom backward must return one entry per forward argument, with None for non-tensors."""

import torch


class Snap(torch.autograd.Function):
    @staticmethod
    def forward(ctx, value, spacing):
        return (value / spacing).round() * spacing

    @staticmethod
    def backward(ctx, incoming):
        return incoming, None


class Forgetful(Snap):
    @staticmethod
    def backward(ctx, incoming):
        return incoming


reading = torch.tensor([0.3, 1.4], requires_grad=True)
snapped = Snap.apply(reading, 0.5)
print(snapped)
(snapped * 3).sum().backward()
print(reading.grad)
try:
    Forgetful.apply(reading, 0.5).sum().backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "incorrect number of gradients" in str(e))
