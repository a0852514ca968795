"""from_numpy shares memory, and rebinding the array's name only hides that."""

import numpy as np
import torch

source = np.array([3.0, 6.0, 9.0])
shared = torch.from_numpy(source)
source *= 2
print(shared)
source = source * 2
print(shared, source)
source[0] = -1
print(shared)
shared.numpy()[2] = 0.5
print(shared)
