"""Views, in-place writes and repeated indices follow the same rules on the GPU."""

import torch

x = torch.arange(12.0, device="cuda").view(3, 4)
column = x.t()[1]
column *= -1
print(x, column.stride(), column.storage_offset(), x._version)
print(x.t().reshape(-1).data_ptr() == x.data_ptr(), x.reshape(-1).data_ptr() == x.data_ptr())
cell = x[2, 3]
cell += 100
print(x[2])
w = torch.ones(4, device="cuda", requires_grad=True)
w[torch.tensor([1, 1, 3])].sum().backward()
print(w.grad)
n = torch.tensor([7, -7], device="cuda")
print(n / 2, n // 2, n % 3, torch.sub(3.14, n), (n.half() * 0.5))
print(x.topk(2, dim=1))
