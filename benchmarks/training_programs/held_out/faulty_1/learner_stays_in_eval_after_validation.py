import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset, random_split


class Learner:
    def __init__(self, model, train_set, valid_set):
        self.model = model
        self.train_dl = DataLoader(train_set, batch_size=32, shuffle=True)
        self.valid_dl = DataLoader(valid_set, batch_size=64)
        self.opt = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)

    @torch.no_grad()
    def validate(self):
        self.model.eval()  # also
        hits = sum((self.model(xb).argmax(1) == yb).sum().item() for xb, yb in self.valid_dl)
        return hits / len(self.valid_dl.dataset)

    def one_epoch(self):
        for xb, yb in self.train_dl:
            loss = nn.functional.cross_entropy(self.model(xb), yb)  # also
            loss.backward()
            self.opt.step()
            self.opt.zero_grad()

    def fit(self, epochs):
        self.model.train()  # also
        for epoch in range(epochs):
            self.one_epoch()  # fix: self.model.train(); self.one_epoch()
            print(f"epoch {epoch} valid accuracy {self.validate():.3f}")


torch.manual_seed(19)
points = torch.randn(320, 4)
classes = (points[:, 0] * points[:, 1] > 0).long()
net = nn.Sequential(nn.Linear(4, 32, bias=False), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.2), nn.Linear(32, 2))
Learner(net, *random_split(TensorDataset(points, classes), [256, 64])).fit(8)
