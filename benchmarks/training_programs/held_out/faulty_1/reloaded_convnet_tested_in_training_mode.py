import os
import tempfile

import torch
from torch import nn

torch.manual_seed(23)


def build():
    return nn.Sequential(
        nn.Conv1d(1, 8, 5, bias=False), nn.BatchNorm1d(8), nn.ReLU(),
        nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Dropout(0.3), nn.Linear(8, 3),
    )


def tones(n):
    pitch = torch.randint(0, 3, (n,))
    waves = torch.sin((0.4 + 0.8 * pitch[:, None]) * torch.arange(24) + 6 * torch.rand(n, 1))
    return (waves + 0.3 * torch.randn(n, 24)).unsqueeze(1), pitch


model = build()
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for step in range(80):
    waves, pitch = tones(32)
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(waves), pitch).backward()
    optimizer.step()

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "tones.pt")
    torch.save(model.state_dict(), path)
    restored = build()  # also
    restored.load_state_dict(torch.load(path))

model.eval()  # fix: restored.eval()
test_waves, test_pitch = tones(200)
with torch.no_grad():
    guesses = torch.cat([restored(chunk).argmax(1) for chunk in test_waves.split(10)])  # also
print("test accuracy", (guesses == test_pitch).float().mean().item())
