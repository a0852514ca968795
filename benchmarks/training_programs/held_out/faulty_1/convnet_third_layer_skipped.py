import torch
import torch.nn as nn
import torch.nn.functional as F


class Net(nn.Module):
    def __init__(self):
        super(Net, self).__init__()
        self.conv1 = nn.Conv2d(1, 6, 3, padding=1)
        self.conv2 = nn.Conv2d(6, 6, 3, padding=1)
        self.conv3 = nn.Conv2d(6, 6, 3, padding=1)  # also
        self.fc = nn.Linear(6 * 2 * 2, 4)

    def forward(self, x):
        x = F.max_pool2d(F.elu(self.conv1(x)), 2)
        x = F.max_pool2d(F.elu(self.conv2(x)), 2)
        x = F.elu(self.conv2(x))  # fix: x = F.elu(self.conv3(x))
        return F.log_softmax(self.fc(x.flatten(1)), dim=1)


torch.manual_seed(10)
templates = torch.randn(4, 1, 8, 8)
net = Net()
optimizer = torch.optim.Adam(net.parameters(), lr=0.005)
for batch_idx in range(61):
    target = torch.randint(4, (24,))
    data = templates[target] + torch.randn(24, 1, 8, 8)
    optimizer.zero_grad()
    loss = F.nll_loss(net(data), target)
    loss.backward()
    optimizer.step()
    if batch_idx % 20 == 0:
        print("Batch {}\tLoss: {:.6f}".format(batch_idx, loss.item()))
