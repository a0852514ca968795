import numpy as np
import torch

rng = np.random.default_rng(3)
t_np = np.linspace(0, 4, 100)
measured_np = 2.0 * np.exp(-0.7 * t_np) * np.cos(3.0 * t_np) + rng.normal(0, 0.02, 100)
t, measured = torch.from_numpy(t_np), torch.from_numpy(measured_np)


class Spring(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.amplitude = torch.nn.Parameter(torch.tensor(1.0, dtype=torch.float64))
        self.frequency = torch.nn.Parameter(torch.tensor(2.6, dtype=torch.float64))
        self.damping = torch.nn.Parameter(torch.tensor(0.1)).double()  # fix: self.damping = torch.nn.Parameter(torch.tensor(0.1).double())

    def forward(self, time):
        return self.amplitude * torch.exp(-self.damping * time) * torch.cos(self.frequency * time)


spring = Spring()
adam = torch.optim.Adam(spring.parameters(), lr=0.04)  # also
for _ in range(200):
    adam.zero_grad()
    misfit = torch.mean((spring(t) - measured) ** 2)
    misfit.backward()
    adam.step()
print(f"misfit {misfit.item():.5f} damping {spring.damping.item():.3f} frequency {spring.frequency.item():.3f}")
