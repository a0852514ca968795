from collections import OrderedDict

import torch
from torch import nn

torch.manual_seed(5)
x = torch.randn(256, 10)
coarse = (x[:, 0] > 0).long()
fine = x[:, :5].argmax(1)


def train(model, opt, labels, steps):
    for _ in range(steps):
        opt.zero_grad()
        loss = nn.functional.cross_entropy(model(x), labels)
        loss.backward()
        opt.step()
    return loss.item()


net = nn.Sequential(OrderedDict(body=nn.Linear(10, 24), act=nn.Tanh(), head=nn.Linear(24, 2)))
opt = torch.optim.Adam(net.parameters(), lr=0.01)  # also
print("pretraining", train(net, opt, coarse, 40))

net.head = nn.Linear(24, 5)  # also
opt.param_groups[0]["lr"] = 0.005  # fix: opt = torch.optim.Adam(net.parameters(), lr=0.005)
print("fine-tuning", train(net, opt, fine, 150))
