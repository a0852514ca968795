"""A generator, and a loader that holds one, survive pickling."""

import pickle

import torch

loader = torch.utils.data.DataLoader(range(4), shuffle=True, generator=torch.Generator().manual_seed(0))
for each in (loader.generator, loader):
    try:
        print(type(pickle.loads(pickle.dumps(each))).__name__)
    except Exception as e:
        print(type(e).__name__, e)
