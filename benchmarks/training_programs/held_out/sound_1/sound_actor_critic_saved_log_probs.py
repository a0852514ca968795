import torch
from torch import nn
from torch.distributions import Categorical

torch.manual_seed(9)
actor = nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 2), nn.Softmax(dim=-1))
critic = nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 1))
optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], lr=0.02)
log_probs, values, rewards = [], [], []

for episode in range(41):
    position = torch.randn(16)
    for t in range(5):
        state = torch.stack([position, torch.full_like(position, t / 5)], dim=1)
        policy = Categorical(actor(state))
        move = policy.sample()
        log_probs.append(policy.log_prob(move))
        values.append(critic(state).squeeze(1))
        position = position + 0.3 * (2 * move - 1)
        rewards.append(-position.abs())
    returns = torch.stack(rewards).flip(0).cumsum(0).flip(0)
    advantage = returns - torch.stack(values)
    loss = -(torch.stack(log_probs) * advantage.detach()).mean() + 0.5 * advantage.pow(2).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    del log_probs[:], values[:], rewards[:]
    if episode % 20 == 0:
        print("mean return", returns[0].mean().item())
