import torch

torch.manual_seed(7)
x = torch.linspace(-2, 2, 80)
y = 0.5 * x ** 3 - x + 1 + 0.1 * torch.randn(80)
powers = torch.stack([x ** k for k in range(4)], dim=1)


def descend(coefficients, step_size, steps):
    for n in range(steps):
        cost = ((powers @ coefficients - y) ** 2).mean()  # also
        cost.backward()
        coefficients.data.sub_(step_size * coefficients.grad)  # also
        coefficients.grad.zero_()
        if n % 40 == 0:
            print(f"{n:4d} {cost.item():.4g}")
    return coefficients.detach()


start = torch.zeros(4, requires_grad=True)
print(descend(start, step_size=0.1, steps=200))  # fix: print(descend(start, step_size=0.04, steps=200))
