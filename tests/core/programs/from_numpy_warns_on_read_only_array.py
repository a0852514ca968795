"""Wrapping a read-only NumPy array warns but still shares its memory."""

import warnings

import numpy as np
import torch

owner = np.array([4, 5, 6], dtype=np.int32)
locked = owner.view()
locked.flags.writeable = False
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    wrapped = torch.from_numpy(locked)
print([(w.category.__name__, "array is not writable" in str(w.message)) for w in seen])
owner[1] = 50
print(wrapped)
