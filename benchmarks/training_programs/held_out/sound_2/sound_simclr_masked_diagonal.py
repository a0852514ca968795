import torch
import torch.nn.functional as F

torch.manual_seed(5)
items = torch.randn(200, 12)
encoder = torch.nn.Sequential(torch.nn.Linear(12, 32), torch.nn.GELU(), torch.nn.Linear(32, 8))
optimizer = torch.optim.Adam(encoder.parameters(), lr=5e-3)


def augment(x):
    return x * (torch.rand_like(x) > 0.1) + 0.2 * torch.randn_like(x)


def nt_xent(a, b, temperature=0.2):
    z = F.normalize(torch.cat([a, b]), dim=1)
    similarity = (z[:, None, :] * z[None, :, :]).sum(-1) / temperature
    similarity = similarity.masked_fill(torch.eye(len(z), dtype=torch.bool), float("-inf"))
    return F.cross_entropy(similarity, torch.arange(len(z)).roll(len(a)))


for step in range(91):
    batch = items[torch.randperm(200)[:32]]
    loss = nt_xent(encoder(augment(batch)), encoder(augment(batch)))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step % 30 == 0:
        print(step, loss.item())
