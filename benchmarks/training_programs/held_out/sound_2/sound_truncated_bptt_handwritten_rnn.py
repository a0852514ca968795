import torch

torch.manual_seed(13)
stream = torch.randint(4, (121, 12))
echo = stream.roll(1, 0)
shapes = {"Wx": (4, 16), "Wh": (16, 16), "Wy": (16, 4)}
params = {name: (0.2 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
memory = {name: torch.zeros(shape) for name, shape in shapes.items()}

for epoch in range(4):
    h = torch.zeros(12, 16)
    for start in range(1, 121, 8):
        h = h.detach()
        loss = 0
        for t in range(start, start + 8):
            h = torch.tanh(params["Wx"][stream[t]] + h @ params["Wh"])
            loss += torch.nn.functional.cross_entropy(h @ params["Wy"], echo[t])
        loss.backward()
        for name, p in params.items():
            g = p.grad.clamp(-5, 5)
            memory[name] += g * g
            p.data -= 0.1 * g / (memory[name] + 1e-8).sqrt()
            p.grad = None
    print("epoch", epoch, "loss per symbol", loss.item() / 8)
