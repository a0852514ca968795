"""A reversed NumPy view must be copied before it can become a tensor, even with torch.tensor."""

import numpy as np
import torch

mirrored = np.array([[1, 2, 3], [7, 8, 9]], dtype=np.int64)[:, ::-1]
try:
    torch.from_numpy(mirrored)
    print("no error")
except Exception as e:
    print(type(e).__name__, "numpy array is negative" in str(e))
try:
    torch.tensor(mirrored)
    print("no error")
except Exception as e:
    print(type(e).__name__, "numpy array is negative" in str(e))
print(torch.from_numpy(mirrored.copy()))
print(torch.from_numpy(mirrored.copy().T).stride())
