import copy

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(4)
CELLS = 5


class Agent:
    def __init__(self):
        self.online = nn.Sequential(nn.Linear(CELLS, 24), nn.ReLU(), nn.Linear(24, 2))
        self.target = copy.deepcopy(self.online).eval()
        self.optimizer = torch.optim.Adam(self.online.parameters(), lr=0.01)

    def update(self, state, action, reward, following, done):
        with torch.no_grad():
            best = self.online(following).argmax(1, keepdim=True)
            goal = reward + 0.9 * (~done) * self.target(following).gather(1, best).squeeze(1)
        loss = F.huber_loss(self.online(state).gather(1, action[:, None]).squeeze(1), goal)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()


agent, codes = Agent(), torch.eye(CELLS)
for step in range(1, 151):
    cell, action = torch.randint(CELLS - 1, (32,)), torch.randint(2, (32,))
    after = (cell + 2 * action - 1).clamp(min=0)
    done = after == CELLS - 1
    agent.update(codes[cell], action, done.float(), codes[after], done)
    if step % 15 == 0:
        agent.target.load_state_dict(agent.online.state_dict())
with torch.no_grad():
    print("policy", agent.online(codes[:-1]).argmax(1).tolist())
