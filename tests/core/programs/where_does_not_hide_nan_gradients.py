"""The unchosen branch of where still gets zero times nan in backward unless its input is made safe."""

import torch

x = torch.tensor([-9.0, 0.0, 16.0], requires_grad=True)
naive = torch.where(x > 0, x.sqrt(), 3 * x)
print(naive)
naive.sum().backward()
print(x.grad)
x.grad = None
safe = torch.where(x > 0, x, 1.0)
torch.where(x > 0, safe.sqrt(), 3 * x).sum().backward()
print(x.grad)
