import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(2)


def make_stripes(n):
    labels = torch.randint(0, 2, (n,))
    images = torch.randn(n, 1, 8, 8)
    images[labels == 0, :, ::2, :] += 0.8
    images[labels == 1, :, :, ::2] += 0.8
    return torch.utils.data.TensorDataset(images, labels)


loader = torch.utils.data.DataLoader(make_stripes(320), batch_size=16, shuffle=True)
net = nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 2))
sgd = torch.optim.SGD(net.parameters(), lr=0.03, momentum=0.9)
decay_every_epochs = 3
schedule = torch.optim.lr_scheduler.StepLR(sgd, decay_every_epochs, gamma=0.2)  # fix: schedule = torch.optim.lr_scheduler.StepLR(sgd, decay_every_epochs * len(loader), gamma=0.2)

for epoch in range(6):
    right = 0
    for images, labels in loader:
        logits = net(images)
        sgd.zero_grad()
        F.cross_entropy(logits, labels).backward()
        sgd.step()
        schedule.step()  # also
        right += (logits.argmax(1) == labels).sum().item()
    print("epoch", epoch + 1, "accuracy", right / len(loader.dataset))
