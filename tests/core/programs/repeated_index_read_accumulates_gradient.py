"""Reading one element several times adds up the gradient from every read."""

import torch

prices = torch.tensor([2.0, 5.0, 7.0], requires_grad=True)
basket = torch.tensor([1, 1, 0, 1])
amounts = torch.tensor([1.0, 10.0, 100.0, 1000.0])
picked = prices[basket]
print(picked)
(picked * amounts).sum().backward()
print(prices.grad)
prices.grad = None
(prices.gather(0, basket) * amounts).sum().backward()
print(prices.grad)
