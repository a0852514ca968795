import numpy as np
import torch

rs = np.random.RandomState(9)
torch.manual_seed(9)
table = rs.randn(160, 5).astype("float32")
table[:, 4] = table[:, :4] @ np.array([1.0, -2.0, 0.5, 1.5]) + 0.1 * rs.randn(160)
cars = torch.tensor(table[:, :4])
litres = torch.tensor(table[:, 4:])  # fix: litres = torch.tensor(table[:, 4])

w = (0.1 * torch.randn(4)).requires_grad_()
b = torch.zeros((), requires_grad=True)


def huber(guess, truth):
    gap = (guess - truth).abs()  # also
    return torch.where(gap < 1, 0.5 * gap ** 2, gap - 0.5).mean()


for i in range(200):
    loss = huber(cars @ w + b, litres)  # also
    gw, gb = torch.autograd.grad(loss, [w, b])
    w.data -= 0.1 * gw
    b.data -= 0.1 * gb
print(loss.item(), w.tolist())
