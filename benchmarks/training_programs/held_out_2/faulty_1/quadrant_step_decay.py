import torch
import torch.nn.functional as F
from torch import nn, optim

torch.manual_seed(4)
pts = torch.randn(640, 2)
quadrant = (pts[:, 0] > 0).long() * 2 + (pts[:, 1] > 0).long()

EPOCHS, BATCH = 15, 32
batches_per_epoch = len(pts) // BATCH
clf = nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 4))
sgd = optim.SGD(clf.parameters(), lr=0.05, momentum=0.8)
decay = optim.lr_scheduler.StepLR(sgd, step_size=6, gamma=0.1)  # fix: decay = optim.lr_scheduler.StepLR(sgd, step_size=6 * batches_per_epoch, gamma=0.1)

for epoch in range(EPOCHS):
    for idx in torch.randperm(len(pts)).view(-1, BATCH):
        loss = F.cross_entropy(clf(pts[idx]), quadrant[idx])
        sgd.zero_grad()
        loss.backward()
        sgd.step()
        decay.step()  # also
    with torch.no_grad():
        print(epoch, F.cross_entropy(clf(pts), quadrant).item(), decay.get_last_lr())
