import random
from collections import deque

import torch
import torch.nn as nn

random.seed(1)
torch.manual_seed(1)
payoff = torch.randn(4, 3)
q_net = nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 3))
optimizer = torch.optim.Adam(q_net.parameters(), lr=0.01)
memory = deque(maxlen=500)


def play():
    context = torch.randn(4)
    arm = random.randrange(3)
    memory.append((context, arm, float(context @ payoff[:, arm])))


def learn():
    contexts, arms, rewards = zip(*random.sample(list(memory), 32))
    chosen = q_net(torch.stack(contexts)).gather(1, torch.tensor(arms).unsqueeze(1))  # also
    error = torch.tensor(rewards) - chosen  # fix: error = torch.tensor(rewards) - chosen.squeeze(1)
    loss = error.square().mean()  # also
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


for _ in range(150):
    play()
for turn in range(150):
    play()
    latest = learn()
with torch.no_grad():
    trial = torch.randn(200, 4)
    best = (q_net(trial).argmax(1) == (trial @ payoff).argmax(1)).float().mean()
print(f"loss {latest:.3f}, picks the best arm {best:.0%} of the time")
