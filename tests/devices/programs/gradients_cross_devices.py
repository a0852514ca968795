"""A move is recorded in the graph, so the moved tensor is no leaf and its gradient flows home."""

import torch

w = torch.tensor([1.0, -2.0, 3.0], requires_grad=True)
moved = w.cuda()
print(moved, moved.is_leaf)
(moved**2).sum().backward()
print(w.grad)
v = torch.ones(2, device="cuda", requires_grad=True)
(v.cpu() * torch.tensor([3.0, 5.0])).sum().backward()
print(v, v.grad)

torch.manual_seed(3)
net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))
weight = net[0].weight
print(net.to("cuda") is net, net[0].weight is weight, weight.device, weight.is_leaf)
x, y = torch.randn(8, 3).cuda(), torch.randint(0, 2, (8,)).cuda()
optimizer = torch.optim.Adam(net.parameters(), lr=0.05)
for _ in range(10):
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(net(x), y)
    loss.backward()
    optimizer.step()
print(round(loss.item(), 3), loss.device)
