import torch
from torch import nn


class EarlyStopper:
    def __init__(self, patience):
        self.patience, self.bad, self.best, self.saved = patience, 0, float("inf"), None

    def should_stop(self, score, model):
        if score < self.best:
            self.best, self.bad = score, 0
            self.saved = {k: v.clone() for k, v in model.state_dict().items()}
        else:
            self.bad += 1
        return self.bad >= self.patience


torch.manual_seed(51)
a = torch.randn(200, 12)
b = a[:, :2].sum(1, keepdim=True) + 0.7 * torch.randn(200, 1)
model = nn.Sequential(nn.Linear(12, 48), nn.ReLU(), nn.Dropout(0.2), nn.Linear(48, 1))
opt = torch.optim.Adam(model.parameters(), lr=0.01)
plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(opt, factor=0.5, patience=4)
stopper = EarlyStopper(15)

for epoch in range(300):
    model.train()
    opt.zero_grad()
    nn.functional.mse_loss(model(a[:120]), b[:120]).backward()
    opt.step()
    model.eval()
    val = nn.functional.mse_loss(model(a[120:]), b[120:]).item()
    plateau.step(val)
    if stopper.should_stop(val, model):
        break

model.load_state_dict(stopper.saved)
print("stopped at", epoch, "best", stopper.best, nn.functional.mse_loss(model(a[120:]), b[120:]).item())
