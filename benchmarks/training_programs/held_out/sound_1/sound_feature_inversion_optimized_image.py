import torch
import torch.nn as nn

torch.manual_seed(10)
extractor = nn.Sequential(nn.Conv2d(1, 6, 3), nn.ReLU(), nn.Dropout2d(0.2), nn.Conv2d(6, 6, 3)).eval()
for p in extractor.parameters():
    p.requires_grad = False

ramp = torch.linspace(0, 1, 12)
original = (ramp[:, None] * ramp)[None, None]
wanted = extractor(original)
canvas = torch.rand(1, 1, 12, 12, requires_grad=True)
optimizer = torch.optim.Adam([canvas], lr=0.03)

for i in range(100):
    roughness = canvas.diff(dim=2).abs().mean() + canvas.diff(dim=3).abs().mean()
    loss = 100 * nn.functional.mse_loss(extractor(canvas), wanted) + 0.01 * roughness
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    canvas.data.clamp_(0, 1)
print("pixel error", (canvas.detach() - original).abs().mean().item())
