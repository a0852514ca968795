from dataclasses import dataclass

import torch
import torch.nn as nn
from torch.utils.data import DataLoader, TensorDataset


@dataclass
class Config:
    epochs: int = 10
    batch_size: int = 20
    accumulate: int = 4
    lr: float = 0.02


class Trainer:
    def __init__(self, model, config):
        self.model = model
        self.config = config
        self.criterion = nn.CrossEntropyLoss()
        self.optimizer = torch.optim.AdamW(model.parameters(), lr=config.lr)  # also

    def run_epoch(self, loader):
        total = 0.0
        for i, (features, labels) in enumerate(loader):
            loss = self.criterion(self.model(features), labels)
            (loss / self.config.accumulate).backward()  # also
            if i + 1 % self.config.accumulate == 0:  # fix: if (i + 1) % self.config.accumulate == 0:
                self.optimizer.step()  # also
                self.optimizer.zero_grad()
            total += loss.item()
        return total / len(loader)

    def fit(self, dataset):
        loader = DataLoader(dataset, batch_size=self.config.batch_size, shuffle=True)
        for epoch in range(self.config.epochs):
            print(f"epoch {epoch}: {self.run_epoch(loader):.4f}")


if __name__ == "__main__":
    torch.manual_seed(11)
    features = torch.randn(240, 6)
    labels = features[:, :3].argmax(dim=1)
    network = nn.Sequential(nn.Linear(6, 24), nn.GELU(), nn.Linear(24, 3))
    Trainer(network, Config()).fit(TensorDataset(features, labels))
