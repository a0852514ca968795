"""`to` copies when the device or dtype changes, and returns the same tensor when neither does."""

import torch

x = torch.tensor([[4, 1, 7], [2, 9, 3]])
g = x.to("cuda")
print(g, g.device, repr(g.device), g.is_cuda, g.type(), g.get_device())
print(g.to("cuda") is g, g.cuda() is g, x.cpu() is x, g.cpu() is x)
g += 1
print(x, g.to("cpu", torch.double))
print(x.t().cuda().stride(), x[:, ::2].cuda().stride(), x[0].expand(4, 3).cuda().stride())
print(torch.ones_like(x, device=torch.device("cuda:0")), torch.zeros_like(g).device)
print(torch.ones([2, 2], dtype=torch.float64, device=0), g.new_ones(2))
print(torch.device("cuda") == g.device, torch.device("cuda", 0) == g.device)
print(g.sum(), g.sum().item(), g.tolist(), g[0, 1], torch.empty(0, 3, device="cuda"))
print(x.to(g).device, x.float().type_as(g), g.type(torch.FloatTensor))
