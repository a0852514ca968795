import torch
from torch import nn

torch.manual_seed(40)
viewer = nn.Sequential(nn.Conv2d(1, 6, 3), nn.Tanh(), nn.Conv2d(6, 4, 3)).eval()
for p in viewer.parameters():
    p.requires_grad = False

secret = torch.linspace(0, 1, 12).expand(1, 1, 12, 12)
wanted = viewer(secret)
canvas = torch.rand(1, 1, 12, 12, requires_grad=True)
start = canvas.detach().clone()
painter = torch.optim.Adam([canvas], lr=0.03)

for stroke in range(150):
    painter.zero_grad()
    roughness = canvas.diff(dim=2).abs().mean() + canvas.diff(dim=3).abs().mean()
    loss = (viewer(canvas) - wanted).square().sum() + 0.05 * roughness
    loss.backward()
    painter.step()
    canvas.data.clamp_(0, 1)

print("loss", loss.item(), "moved", (canvas.detach() - start).abs().mean().item())
