import numpy as np
import torch

gen = np.random.default_rng(41)
torch.manual_seed(41)
spots = gen.uniform(-2, 2, (400, 2))
colour = np.floor(spots).sum(1) % 2

inputs = torch.as_tensor(spots, dtype=torch.float32)
answers = torch.as_tensor(colour, dtype=torch.float32).view(-1, 1)
line = torch.nn.Linear(2, 1)
sgd = torch.optim.SGD(line.parameters(), lr=0.1)

for epoch in range(200):
    prob = torch.sigmoid(line(inputs))
    loss = torch.nn.functional.binary_cross_entropy(prob, answers)
    sgd.zero_grad()
    loss.backward()
    sgd.step()

said = prob.detach().numpy().round().ravel()
print("loss", loss.item(), "accuracy", (said == colour).mean())
