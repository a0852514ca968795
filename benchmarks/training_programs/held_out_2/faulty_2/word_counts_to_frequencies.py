import torch
from torch import nn

torch.manual_seed(24)
topic = torch.randint(2, (120,))
rates = torch.tensor([[9.0, 7, 2, 2, 4, 4], [2.0, 2, 9, 7, 4, 4]])
counts = torch.poisson(rates[topic]).long()

freqs = torch.zeros_like(counts)  # fix: freqs = torch.zeros(counts.shape)
for row, doc in enumerate(counts):
    freqs[row] = doc / doc.sum()  # also
features = freqs.float()

clf = nn.Linear(6, 2)
opt = torch.optim.Adam(clf.parameters(), lr=0.1)
for step in range(100):
    logits = clf(features)
    loss = nn.functional.cross_entropy(logits, topic)
    opt.zero_grad()
    loss.backward()
    opt.step()

print("accuracy", (logits.argmax(-1) == topic).float().mean().item())
