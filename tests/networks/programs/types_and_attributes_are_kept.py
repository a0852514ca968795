"""A batch keeps its mapping's type, and a saved tensor keeps the attributes that were set on it."""

import collections
import io
import pickle

import torch

print(type(torch.utils.data.default_collate([collections.OrderedDict(a=1)])).__name__)
weight = torch.nn.Parameter(torch.ones(1))
weight.no_decay = True
file = io.BytesIO()
torch.save(weight, file)
print(
    hasattr(torch.load(io.BytesIO(file.getvalue())), "no_decay"),
    hasattr(pickle.loads(pickle.dumps(weight)), "no_decay"),
)
