"""deepcopy keeps a base and its view linked, plain pickle separates them, and copy.copy shares."""

import copy
import pickle

import torch

base = torch.tensor([1, 2, 3, 4])
pair = [base, base[2:]]
for label, (new_base, new_view) in [("deepcopy", copy.deepcopy(pair)), ("pickle", pickle.loads(pickle.dumps(pair)))]:
    new_view += 50
    print(label, new_base, new_view, new_view.storage_offset())
print(base)
copy.copy(base)[0] = -1
print(base)
