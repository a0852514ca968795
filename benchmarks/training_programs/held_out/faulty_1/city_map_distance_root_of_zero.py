import torch

torch.manual_seed(12)
true_places = torch.rand(15, 2) * 4
road_table = torch.cdist(true_places, true_places)


def all_distances(points):
    gaps = points.unsqueeze(0) - points.unsqueeze(1)
    squared = (gaps ** 2).sum(-1)
    return squared.sqrt()  # fix: return (squared + 1e-9).sqrt()


layout = torch.nn.Parameter(torch.randn(15, 2))
optimizer = torch.optim.Adam([layout], lr=0.1)
step = 0
while step < 150:
    stress = (all_distances(layout) - road_table).pow(2).mean()
    optimizer.zero_grad()
    stress.backward()
    optimizer.step()
    if step % 50 == 0:
        print("stress:", stress.item())
    step += 1
