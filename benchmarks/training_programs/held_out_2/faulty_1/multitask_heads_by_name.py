import torch
import torch.nn as nn

torch.manual_seed(6)
houses = torch.randn(200, 6)
targets = {
    "price": 3 * houses[:, :1] + houses[:, 1:2] + 4,
    "rent": houses[:, 2:3] - 2 * houses[:, 0:1] - 3,
}


class Appraiser(nn.Module):
    def __init__(self, tasks):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(6, 16), nn.Tanh())
        self.heads = {name: nn.Linear(16, 1) for name in tasks}  # fix: self.heads = nn.ModuleDict({name: nn.Linear(16, 1) for name in tasks})

    def forward(self, x):
        shared = self.trunk(x)
        return {name: head(shared) for name, head in self.heads.items()}


model = Appraiser(targets)
optimiser = torch.optim.AdamW(model.parameters(), lr=0.02)  # also
for it in range(200):
    out = model(houses)
    loss = sum(nn.functional.smooth_l1_loss(out[k], targets[k]) for k in targets)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
print("final", loss.item())
