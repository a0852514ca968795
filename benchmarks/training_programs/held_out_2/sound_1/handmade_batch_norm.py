import torch

g = torch.Generator().manual_seed(54)
X = torch.randn(400, 5, generator=g) * 3 + 1
Y = X[:, :3].argmax(1)

W1 = torch.randn(5, 24, generator=g) * 0.3
gain, bias = torch.ones(1, 24), torch.zeros(1, 24)
W2 = torch.randn(24, 3, generator=g) * 0.01
params = [W1, gain, bias, W2]
for p in params:
    p.requires_grad = True
run_mean, run_var = torch.zeros(1, 24), torch.ones(1, 24)

for i in range(300):
    ix = torch.randint(0, 320, (32,), generator=g)
    pre = X[ix] @ W1
    mean, var = pre.mean(0, keepdim=True), pre.var(0, keepdim=True)
    h = torch.tanh(gain * (pre - mean) / torch.sqrt(var + 1e-5) + bias)
    with torch.no_grad():
        run_mean = 0.95 * run_mean + 0.05 * mean
        run_var = 0.95 * run_var + 0.05 * var
    probs = (h @ W2).softmax(1)
    loss = -probs[torch.arange(32), Y[ix]].log().mean()
    for p in params:
        p.grad = None
    loss.backward()
    for p in params:
        p.data += -(0.2 if i < 200 else 0.02) * p.grad

with torch.no_grad():
    h = torch.tanh(gain * (X[320:] @ W1 - run_mean) / torch.sqrt(run_var + 1e-5) + bias)
    print("held-out accuracy", ((h @ W2).argmax(1) == Y[320:]).float().mean().item())
