"""A seed restarts a stream of numbers, so consecutive draws differ and reseeding repeats them."""

import torch

torch.manual_seed(31)
first, second = torch.rand(3), torch.rand(3)
torch.manual_seed(31)
private = torch.rand(3, generator=torch.Generator().manual_seed(31))
again = torch.rand(3)
print(torch.equal(first, second), torch.equal(first, again), torch.equal(first, private))
print(torch.equal(second, torch.rand(3)))
