import torch

torch.manual_seed(20)
fields = torch.randn(120, 3) * torch.tensor([1.0, 2.0, 4.0])
tonnes = fields @ torch.tensor([[0.7], [-0.4], [0.3]]) + 2 + 0.1 * torch.randn(120, 1)

model = torch.nn.Linear(3, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.08)  # fix: optimizer = torch.optim.SGD(model.parameters(), lr=0.03)
history = []


def one_epoch():
    optimizer.zero_grad()
    loss = torch.nn.functional.mse_loss(model(fields), tonnes)
    loss.backward()
    optimizer.step()  # also
    return loss.item()


for _ in range(60):
    history.append(one_epoch())
print("first", history[0], "last", history[-1])
