import torch

torch.manual_seed(57)
ratings = torch.randn(30, 2) @ torch.randn(2, 20) + 3
ratings[torch.rand(30, 20) < 0.5] = float("nan")
seen = ~ratings.isnan()
who, what = seen.nonzero(as_tuple=True)
given = ratings[seen]
average = ratings.nanmean()

viewers = torch.nn.Embedding(30, 3, sparse=True)
films = torch.nn.Embedding(20, 3, sparse=True)
for table in (viewers, films):
    torch.nn.init.normal_(table.weight, std=0.2)
opt = torch.optim.SparseAdam([viewers.weight, films.weight], lr=0.05)

curve = []
for step in range(200):
    k = torch.randint(len(given), (64,))
    guess = average + (viewers(who[k]) * films(what[k])).sum(1)
    loss = (guess - given[k]).square().mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
    curve.append(loss.detach())
print(torch.stack(curve).view(4, -1).mean(1).tolist())
