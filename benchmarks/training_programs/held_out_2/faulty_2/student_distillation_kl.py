import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(14)
inputs = torch.randn(256, 8)
expert_weights = torch.randn(8, 4)
soft_labels = torch.softmax(inputs @ expert_weights, dim=1)

pupil = nn.Sequential(nn.Linear(8, 24), nn.GELU(), nn.Linear(24, 4))
opt = torch.optim.Adam(pupil.parameters(), lr=0.01)


def imitation_loss(logits, wanted):
    guess = F.softmax(logits, dim=1)  # fix: guess = F.log_softmax(logits, dim=1)
    return F.kl_div(guess, wanted, reduction="batchmean")  # also


for n in range(150):
    loss = imitation_loss(pupil(inputs), soft_labels)
    opt.zero_grad()
    loss.backward()
    opt.step()

with torch.no_grad():
    gap = (pupil(inputs).softmax(1) - soft_labels).abs().mean()
print("loss", loss.item(), "probability gap", gap.item())
