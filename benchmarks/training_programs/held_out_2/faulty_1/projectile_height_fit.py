import torch

torch.manual_seed(1)
t = torch.linspace(-1, 1, 80)
height = 2.0 + 1.5 * t - 4.9 * t ** 2 + 0.05 * torch.randn(80)

coeffs = torch.zeros(2, requires_grad=True)
offset = torch.zeros(1, requires_grad=True)


def curve(time):
    return offset + coeffs[0] * time + coeffs[1] * time ** 2


def descend(rate):
    with torch.no_grad():
        coeffs.sub_(rate * coeffs.grad)  # also
        offset.sub_(rate * offset.grad)
    offset.grad = None  # fix: coeffs.grad = offset.grad = None


for k in range(300):
    err = ((curve(t) - height) ** 2).mean()
    err.backward()  # also
    descend(0.2)
    if k % 50 == 49:
        print(k, round(err.item(), 4))
print("fitted", offset.tolist(), coeffs.tolist())
