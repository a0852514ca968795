"""Methods of a subclass are called where PyTorch calls them, and nowhere else."""

import torch
from torch import nn


class Counting(nn.Linear):
    def get_extra_state(self):
        return {"steps": 3}


class WithoutBias(nn.Linear):
    def state_dict(self, *args, **kwargs):
        state = super().state_dict(*args, **kwargs)
        del state[kwargs.get("prefix", "") + "bias"]
        return state


class HeadOnly(nn.Sequential):
    def parameters(self, recurse=True):
        return self[1].parameters()


class Batched(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return index

    def __getitems__(self, indices):
        return [10 * each for each in indices]


class Marked(torch.Tensor):
    pass


print(list(Counting(1, 1).state_dict()))
print(list(nn.Sequential(WithoutBias(1, 1)).state_dict()))
print([each.weight.dtype for each in HeadOnly(nn.Linear(1, 1), nn.Linear(1, 1)).double()])
print(list(torch.utils.data.DataLoader(Batched(), 2)))
print(type(Marked([1.0]) + 1).__name__)
