"""A convnet with a DataLoader and a schedule."""

import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.utils.data import DataLoader, TensorDataset, random_split

torch.manual_seed(0)
torch.backends.cudnn.deterministic = True
torch.backends.cudnn.benchmark = False
d = load_digits()
data = TensorDataset(torch.tensor(d.images[:400], dtype=torch.float32)[:, None] / 16, torch.tensor(d.target[:400]))
train, test = random_split(data, [0.8, 0.2])
print(len(train), train[0][1])

loader = DataLoader(train, batch_size=32, shuffle=True, num_workers=0)
images, labels = next(iter(loader))
print(images.shape, labels, len(loader))

model = nn.Sequential(
    nn.Conv2d(1, 8, 3, padding=1),
    nn.BatchNorm2d(8),
    nn.ReLU(inplace=True),
    nn.MaxPool2d(2),
    nn.Dropout2d(0.1),
    nn.Conv2d(8, 8, 3, padding="same"),
    nn.AdaptiveAvgPool2d((2, 2)),
    nn.Flatten(),
    nn.Dropout(0.2),
    nn.Linear(32, 10),
    nn.LogSoftmax(dim=1),
)
print(model)

opt = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)
sched = torch.optim.lr_scheduler.StepLR(opt, 1, gamma=0.7)
for _epoch in range(3):
    for X, y in loader:
        opt.zero_grad()
        loss = nn.functional.nll_loss(model(X), y)
        loss.backward()
        opt.step()
    sched.step()
    print(f"loss: {loss.item():>7f}", sched.get_last_lr())

model.eval()
correct = 0
with torch.no_grad():
    for X, y in DataLoader(test, 50):
        _, p = torch.max(model(X).data, 1)
        correct += p.eq(y.view_as(p)).sum().item()
print(correct, sum(p.numel() for p in model.parameters() if p.requires_grad))

up = nn.Sequential(nn.ConvTranspose2d(1, 2, 3, stride=2, padding=1, output_padding=1), nn.Upsample(scale_factor=2))
print(up, up(images).shape)
