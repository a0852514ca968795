import torch
from torch import nn

torch.manual_seed(13)
kind = torch.randint(3, (192,))
images = 0.4 * torch.randn(192, 1, 8, 8)
images[kind == 0, :, ::2, :] += 1
images[kind == 1, :, :, ::2] += 1

cnn = nn.Sequential(
    nn.Conv2d(1, 6, 3, padding=1),
    nn.ReLU(),
    nn.MaxPool2d(2),
    nn.Flatten(),
    nn.Linear(96, 3),
    nn.Softmax(dim=1),  # fix: nn.Identity(),
)
criterion = nn.CrossEntropyLoss()  # also
optimizer = torch.optim.SGD(cnn.parameters(), lr=0.05, momentum=0.9)

for epoch in range(10):
    for xb, yb in zip(images.split(32), kind.split(32)):
        optimizer.zero_grad()
        output = cnn(xb)  # also
        loss = criterion(output, yb)  # also
        loss.backward()
        optimizer.step()
    print("epoch", epoch, "loss", round(loss.item(), 4))
