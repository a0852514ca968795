import torch
import torch.nn.functional as F

torch.manual_seed(33)
CLASSES = 4
centres = 2 * torch.randn(CLASSES, 5)
labels = torch.arange(160) % CLASSES
samples = centres[labels] + torch.randn(160, 5)


def smooth(labels, eps=0.1):
    targets = F.one_hot(labels, CLASSES)  # fix: targets = F.one_hot(labels, CLASSES).float()
    hot = targets == 1
    targets[hot] = 1 - eps  # also
    targets[~hot] = eps / (CLASSES - 1)  # also
    return targets


model = torch.nn.Sequential(torch.nn.Linear(5, 16), torch.nn.Tanh(), torch.nn.Linear(16, CLASSES))
optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
for epoch in range(15):
    for idx in torch.randperm(160).view(5, 32):
        log_p = F.log_softmax(model(samples[idx]), dim=1)
        loss = -(smooth(labels[idx]) * log_p).sum(1).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
with torch.no_grad():
    print("loss", loss.item(), "accuracy", (model(samples).argmax(1) == labels).float().mean().item())
