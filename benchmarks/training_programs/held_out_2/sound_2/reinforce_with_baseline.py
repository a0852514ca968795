import torch
from torch import nn
from torch.distributions import Categorical

torch.manual_seed(39)
actor = nn.Sequential(nn.Linear(3, 16), nn.Tanh(), nn.Linear(16, 3), nn.Softmax(dim=-1))
value = nn.Linear(3, 1)
opt = torch.optim.Adam([{"params": actor.parameters()}, {"params": value.parameters(), "lr": 0.03}], lr=0.01)
earned = []

for episode in range(60):
    log_probs, guesses, rewards = [], [], []
    for turn in range(10):
        state = torch.randn(3)
        dist = Categorical(actor(state))
        action = dist.sample()
        log_probs.append(dist.log_prob(action))
        guesses.append(value(state))
        rewards.append(float(action.item() == state.argmax().item()))
    advantage = torch.tensor(rewards) - torch.cat(guesses)
    loss = -(torch.stack(log_probs) * advantage.detach()).mean() + advantage.pow(2).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
    earned.append(sum(rewards))

print("early", sum(earned[:10]) / 10, "late", sum(earned[-10:]) / 10)
