"""A Function and a layer of your own, and hooks on both passes."""

import torch
from torch import nn

torch.manual_seed(0)


class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, g):
        (x,) = ctx.saved_tensors
        return 3 * x**2 * g


x = torch.randn(3, dtype=torch.double, requires_grad=True)
print(Cube.apply(x), torch.autograd.gradcheck(Cube.apply, (x,)))


class Dense(nn.Module):
    def __init__(self, a, b):
        super().__init__()
        self.weight = nn.Parameter(torch.Tensor(b, a))
        self.register_parameter("bias", None)
        nn.init.kaiming_uniform_(self.weight, a=5**0.5)
        self.fan, _ = nn.init._calculate_fan_in_and_fan_out(self.weight)

    def forward(self, x):
        return nn.functional.linear(x, self.weight, self.bias)

    def extra_repr(self):
        return f"fan={self.fan}"


net = nn.Sequential(Dense(3, 4), nn.Sigmoid(), nn.Linear(4, 1))
print(net)

seen = {}
h = net[1].register_forward_hook(lambda m, i, o: seen.update({m.__class__.__name__: o.detach()}))
net(torch.ones(1, 3))
h.remove()
print(seen)

net[2].register_full_backward_hook(lambda m, gi, go: print(gi, go))
net[0].weight.register_hook(lambda g: g.clamp(-0.01, 0.01))
net(torch.ones(1, 3)).sum().backward()
print(net[0].weight.grad)

print([n for n, _ in net.named_modules()], net[0]._parameters, net._modules.keys())

print(nn.utils.parameters_to_vector(net.parameters()))
