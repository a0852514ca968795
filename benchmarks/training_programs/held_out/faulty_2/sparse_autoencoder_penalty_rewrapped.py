import torch
import torch.nn as nn

torch.manual_seed(6)
atoms = torch.randn(6, 16)
signals = (torch.rand(256, 6) * (torch.rand(256, 6) < 0.4)) @ atoms

encoder = nn.ModuleList([nn.Linear(16, 24), nn.Linear(24, 12)])
decoder = nn.Linear(12, 16)
opt = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=1e-2)


def encode(x):
    activations = []
    for layer in encoder:
        x = torch.tanh(layer(x))
        activations.append(x)
    return activations


def sparsity(activations):
    per_layer = [a.abs().mean() for a in activations]
    return torch.tensor(per_layer, requires_grad=True).sum()  # fix: return torch.stack(per_layer).sum()


for epoch in range(30):
    for batch in signals.split(64):
        activations = encode(batch)
        reconstruction = nn.functional.mse_loss(decoder(activations[-1]), batch)
        penalty = sparsity(activations)
        loss = reconstruction + 0.2 * penalty  # also
        opt.zero_grad()
        loss.backward()
        opt.step()
print("reconstruction", reconstruction.item(), "activity", penalty.item())
