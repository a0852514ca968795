"""The common way to drop all forward hooks works, and attention never calls its out_proj."""

import collections

import torch

layer = torch.nn.Identity()
layer.register_forward_hook(lambda module, args, output: output * 0)
layer._forward_hooks = collections.OrderedDict()
print(layer(torch.ones(1)))
attention, calls = torch.nn.MultiheadAttention(2, 1), []
attention.out_proj.register_forward_hook(lambda *args: calls.append(1))
attention(*[torch.ones(1, 2)] * 3)
print(len(calls))
