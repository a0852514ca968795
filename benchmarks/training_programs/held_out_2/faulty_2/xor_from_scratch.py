import torch

torch.manual_seed(23)
pairs = torch.randn(200, 2)
differs = (pairs[:, 0] * pairs[:, 1] < 0).float()


def new_weights(*shape):
    return torch.full(shape, 0.3, requires_grad=True)  # fix: return (0.5 * torch.randn(shape)).requires_grad_()


W1 = new_weights(2, 12)  # also
W2 = new_weights(12)  # also
b1 = torch.zeros(12, requires_grad=True)
b2 = torch.zeros(1, requires_grad=True)
everything = [W1, b1, W2, b2]

for epoch in range(500):
    logit = torch.tanh(pairs @ W1 + b1) @ W2 + b2
    loss = torch.nn.functional.binary_cross_entropy_with_logits(logit, differs)
    loss.backward()
    with torch.no_grad():
        for p in everything:
            p -= 0.6 * p.grad
            p.grad.zero_()
print(loss.item(), W1[0, :3].tolist())
