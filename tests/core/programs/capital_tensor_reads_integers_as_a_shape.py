"""torch.Tensor reads bare integers as a shape and makes float32, while torch.tensor infers from data."""

import torch

print(torch.Tensor(4).shape, torch.tensor(4).shape, torch.Tensor(2, 6).shape)
print(torch.Tensor([2, 6]), torch.tensor([2, 6]))
print(torch.Tensor([False, True]), torch.tensor([False, True]))
print(torch.LongTensor([2, 6]).type(), isinstance(torch.ones(1), torch.FloatTensor))
try:
    torch.Tensor(4.5)
    print("no error")
except Exception as e:
    print(type(e).__name__, "data must be a sequence" in str(e))
try:
    torch.tensor(2, 6)
    print("no error")
except Exception as e:
    print(type(e).__name__, "takes 1 positional argument" in str(e))
