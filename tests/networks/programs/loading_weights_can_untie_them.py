"""Wrapping, copying or assigning a tied weight makes two parameters of one."""

import copy

from torch import nn


def tied():
    net = nn.Sequential(nn.Embedding(5, 2), nn.Linear(2, 5, bias=False))
    net[1].weight = net[0].weight
    return net


def show(label, net):
    a, b = net[0].weight, net[1].weight
    print(label, a is b, a.data_ptr() == b.data_ptr(), sum(p.numel() for p in net.parameters()), list(net.state_dict()))


show("tied", tied())
show("deep copy", copy.deepcopy(tied()))
show("double", tied().double())
net = tied()
net.load_state_dict(tied().state_dict())
show("loaded", net)
net.load_state_dict(tied().state_dict(), assign=True)
show("assigned", net)
net = tied()
net[1].weight = nn.Parameter(net[0].weight)
show("wrapped", net)
net[1].weight = nn.Parameter(net[0].weight.detach().clone())
show("cloned", net)
