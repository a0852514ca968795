import torch
from torch import nn

torch.manual_seed(21)
TASKS = {"price": 1, "position": 2, "colour": 3}


class MultiTask(nn.Module):
    def __init__(self, n_in, width):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(n_in, width), nn.Tanh())
        self.heads = {name: nn.Linear(width, size) for name, size in TASKS.items()}  # fix: self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in TASKS.items()})

    def forward(self, x):
        shared = self.trunk(x)
        return {name: head(shared) for name, head in self.heads.items()}


inputs = torch.randn(150, 5)
targets = {name: inputs @ torch.randn(5, size) * 0.6 for name, size in TASKS.items()}
model = MultiTask(5, 16)
optimizer = torch.optim.RMSprop(model.parameters(), lr=0.005)  # also

for epoch in range(120):
    outputs = model(inputs)
    losses = {name: nn.functional.smooth_l1_loss(outputs[name], targets[name]) for name in TASKS}
    optimizer.zero_grad()
    sum(losses.values()).backward()
    optimizer.step()
print({name: round(value.item(), 3) for name, value in losses.items()})
