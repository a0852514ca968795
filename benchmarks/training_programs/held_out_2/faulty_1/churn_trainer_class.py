import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset


class Trainer:
    def __init__(self, net):
        self.net = net
        self.optimizer = torch.optim.RMSprop(net.parameters(), lr=3e-3)
        self.criterion = nn.BCEWithLogitsLoss()

    def train_batch(self, features, churned):
        self.optimizer.zero_grad()
        loss = self.criterion(self.net(features).squeeze(1), churned)
        loss.backward()  # also
        self.optimizer.step  # fix: self.optimizer.step()
        return loss.item()

    def fit(self, loader, epochs):
        for e in range(epochs):
            losses = [self.train_batch(*batch) for batch in loader]
            print(e, round(sum(losses) / len(losses), 4))


torch.manual_seed(3)
customers = torch.randn(384, 7)
left = (customers[:, 0] - customers[:, 3] > 0.2).float()
data = DataLoader(TensorDataset(customers, left), batch_size=32, shuffle=True)
Trainer(nn.Sequential(nn.Linear(7, 20), nn.ReLU(), nn.Linear(20, 1))).fit(data, 10)
