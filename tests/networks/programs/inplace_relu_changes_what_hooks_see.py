"""An in-place ReLU overwrites what a forward hook kept, and is refused after a full backward hook."""

import torch
from torch import nn

for inplace in (False, True):
    torch.manual_seed(4)
    net = nn.Sequential(nn.Linear(2, 3), nn.ReLU(inplace=inplace))
    kept = []
    net[0].register_forward_hook(lambda layer, given, made: kept.append(made.detach()))
    net[1].register_forward_hook(lambda layer, given, made: print(given[0] is made))
    point = torch.tensor([[1.0, -2.0]], requires_grad=True)
    net(point)
    print(kept[0])
    net[0].register_full_backward_hook(lambda layer, back, came: print(back, came))
    try:
        net(point).sum().backward()
    except Exception as e:
        print(type(e).__name__, str(e).splitlines()[0][:81])
