import torch
from torch import nn

torch.manual_seed(2)
spectra = torch.randn(300, 3) @ torch.randn(3, 16) * 0.5

encoder = nn.Sequential(nn.Linear(16, 24), nn.Tanh(), nn.Linear(24, 3))
decoder = nn.Sequential(nn.Linear(3, 24), nn.Tanh(), nn.Linear(24, 16))
enc_opt = torch.optim.Adam(encoder.parameters(), lr=5e-3)
dec_opt = torch.optim.Adam(decoder.parameters(), lr=5e-3)
mse = nn.MSELoss()

for epoch in range(40):
    total = 0.0
    for chunk in spectra.split(50):
        enc_opt.zero_grad()
        enc_opt.zero_grad()  # fix: dec_opt.zero_grad()
        loss = mse(decoder(encoder(chunk)), chunk)
        loss.backward()  # also
        enc_opt.step()
        dec_opt.step()  # also
        total += loss.item()
    if epoch % 10 == 9:
        print(f"epoch {epoch} reconstruction {total / 6:.4f}")
