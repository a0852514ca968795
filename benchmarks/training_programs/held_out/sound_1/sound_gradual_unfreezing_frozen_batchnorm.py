import torch
import torch.nn as nn

torch.manual_seed(2)
x = torch.randn(128, 6)
source, target = x[:, :3].argmax(1), (x[:, 0] > x[:, 1]).long()
body = nn.Sequential(nn.Linear(6, 20, bias=False), nn.BatchNorm1d(20), nn.ReLU())
model = nn.Sequential(body, nn.Linear(20, 3))


def run(optimizer, labels, steps):
    for _ in range(steps):
        loss = nn.functional.cross_entropy(model(x), labels)
        model.zero_grad()
        loss.backward()
        optimizer.step()
    return round(loss.item(), 4)


print("pretraining", run(torch.optim.Adam(model.parameters(), lr=0.02), source, 50))
body.requires_grad_(False)
body[1].eval()
model[1] = nn.Linear(20, 2)
tuner = torch.optim.Adam(model[1].parameters(), lr=0.02)
print("head only", run(tuner, target, 30))
body[0].requires_grad_(True)
tuner.add_param_group({"params": body[0].parameters(), "lr": 0.002})
print("unfrozen", run(tuner, target, 30))
