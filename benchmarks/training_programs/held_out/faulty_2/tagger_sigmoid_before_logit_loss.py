from collections import OrderedDict

import numpy as np
import torch
import torch.nn as nn

torch.manual_seed(3)
rs = np.random.RandomState(3)
words = rs.poisson(0.8, size=(200, 20)).astype("float32")
tags = ((words - 0.8) @ rs.randn(20, 4) > 1).astype("float32")
X, Y = torch.from_numpy(words), torch.from_numpy(tags)

tagger = nn.Sequential(OrderedDict(
    hidden=nn.Linear(20, 32),
    act=nn.ELU(),
    scores=nn.Linear(32, 4),
    squash=nn.Sigmoid(),  # also
))
criterion = nn.MultiLabelSoftMarginLoss()  # fix: criterion = nn.BCELoss()
optimizer = torch.optim.Adam(tagger.parameters(), lr=0.01)

for epoch in range(25):
    for rows in torch.randperm(200).chunk(4):
        loss = criterion(tagger(X[rows]), Y[rows])  # also
        tagger.zero_grad()
        loss.backward()
        optimizer.step()

with torch.no_grad():
    print("loss", loss.item(), "tag accuracy", ((tagger(X) > 0.5) == Y.bool()).float().mean().item())
