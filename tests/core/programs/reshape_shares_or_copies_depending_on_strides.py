"""reshape and flatten share memory when the strides allow it and silently copy otherwise."""

import torch

marks = torch.zeros(2, 3)
marks.reshape(6)[1] = 4
print(marks)
marks.t().reshape(6)[0] = 9
print(marks)
marks.flatten()[5] = 7
marks[:, :2].flatten()[0] = 8
print(marks)
