import torch
from torch import nn


class EarlyStopping:
    def __init__(self, patience):
        self.patience, self.waited = patience, 0
        self.best, self.weights = float("inf"), None

    def __call__(self, score, model):
        if score < self.best:
            self.best, self.waited = score, 0
            self.weights = {k: v.clone() for k, v in model.state_dict().items()}
        else:
            self.waited += 1
        return self.waited >= self.patience


torch.manual_seed(15)
x = torch.randn(120, 10)
y = x[:, :1] - x[:, 1:2] + 0.8 * torch.randn(120, 1)
model = nn.Sequential(nn.Linear(10, 48), nn.ReLU(), nn.Dropout(0.1), nn.Linear(48, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=4)
stopper = EarlyStopping(15)

for epoch in range(200):
    for phase, rows in (("train", slice(0, 60)), ("val", slice(60, None))):
        model.train(phase == "train")
        with torch.set_grad_enabled(phase == "train"):
            loss = nn.functional.mse_loss(model(x[rows]), y[rows])
        if phase == "train":
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    plateau.step(loss.item())
    if stopper(loss.item(), model):
        break
model.load_state_dict(stopper.weights)
print("stopped at", epoch, "best", stopper.best)
