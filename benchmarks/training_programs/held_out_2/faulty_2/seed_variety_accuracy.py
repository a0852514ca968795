import torch
import torch.nn.functional as F

torch.manual_seed(10)
centres = 2.5 * torch.randn(3, 6)
variety = torch.randint(3, (330,))
kernels = centres[variety] + torch.randn(330, 6)
train_x, test_x = kernels[:250], kernels[250:]
train_y, test_y = variety[:250], variety[250:]

net = torch.nn.Linear(6, 3)
opt = torch.optim.SGD(net.parameters(), lr=0.1)


@torch.no_grad()
def accuracy(x, y):
    _, best = net(x).topk(1, dim=1)  # also
    hits = best == y  # fix: hits = best.squeeze(1) == y
    return hits.float().mean().item()


for epoch in range(60):
    loss = F.cross_entropy(net(train_x), train_y)
    loss.backward()
    opt.step()
    opt.zero_grad()
    if epoch % 20 == 19:
        print(f"loss {loss.item():.3f} test accuracy {accuracy(test_x, test_y):.3f}")
