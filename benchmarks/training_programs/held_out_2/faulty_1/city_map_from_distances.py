import torch

torch.manual_seed(18)
true_places = torch.rand(14, 2) * 4
road_km = torch.cdist(true_places, true_places)

places = torch.randn(14, 2, requires_grad=True)
opt = torch.optim.Adam([places], lr=0.08)


def all_distances(p):
    delta = p[:, None, :] - p[None, :, :]
    squared = (delta * delta).sum(-1)
    return squared.sqrt()  # fix: return (squared + 1e-8).sqrt()


for sweep in range(200):
    stress = (all_distances(places) - road_km).square().mean()
    opt.zero_grad()
    stress.backward()
    opt.step()
    if sweep % 50 == 0:
        print(sweep, stress.item())
