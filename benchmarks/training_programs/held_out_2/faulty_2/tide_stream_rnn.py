import torch
from torch import nn

torch.manual_seed(30)
clock = torch.arange(241.0)[:, None] * 0.25 + torch.rand(1, 6) * 6
tide = torch.sin(clock).unsqueeze(-1)

rnn = nn.RNN(1, 16)
readout = nn.Linear(16, 1)
opt = torch.optim.Adam([*rnn.parameters(), *readout.parameters()], lr=0.01)

for epoch in range(6):
    memory = torch.zeros(1, 6, 16)
    for t in range(0, 240, 12):
        outputs, last = rnn(tide[t:t + 12], memory)  # also
        loss = nn.functional.mse_loss(readout(outputs), tide[t + 1:t + 13])
        opt.zero_grad()
        loss.backward()
        opt.step()
        memory = last  # fix: memory = last.detach()
    print("epoch", epoch, "loss", loss.item())
