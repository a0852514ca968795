import torch

gen = torch.Generator().manual_seed(9)
n_users, n_films, rank = 30, 20, 3
ratings = torch.randn(n_users, rank, generator=gen) @ torch.randn(rank, n_films, generator=gen) + 3
seen = torch.rand(n_users, n_films, generator=gen) < 0.6

users = (0.3 * torch.randn(n_users, rank, generator=gen)).requires_grad_()
films = (0.3 * torch.randn(n_films, rank, generator=gen)).requires_grad_()
offset = torch.zeros(n_films, requires_grad=True)
rate = 0.8

for sweep in range(151):
    guess = users @ films.T + offset
    error = (guess - ratings)[seen].pow(2).mean()
    error.backward()  # also
    with torch.no_grad():
        users -= rate * users.grad
        films -= rate * films.grad
        offset -= rate * offset.grad  # also
    users.grad = films.grad = None  # fix: users.grad = films.grad = offset.grad = None
    if sweep % 30 == 0:
        print(sweep, round(error.item() ** 0.5, 4))
