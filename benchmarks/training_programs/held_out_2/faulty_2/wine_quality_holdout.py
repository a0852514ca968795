import torch
import torch.nn as nn


def make_split(n):
    chem = torch.randn(n, 9)
    return chem, chem[:, :3].sum(1, keepdim=True)


def score(net, chem, quality):
    net.zero_grad()  # fix: net.eval()
    with torch.no_grad():  # also
        predicted = net(chem)  # also
    return (predicted - quality).abs().mean().item()


def main():
    torch.manual_seed(16)
    train, test = make_split(300), make_split(100)
    net = nn.Sequential(nn.Linear(9, 40), nn.ReLU(), nn.Dropout(0.5), nn.Linear(40, 1))
    opt = torch.optim.Adam(net.parameters(), lr=0.01)
    net.train()
    for _ in range(150):
        opt.zero_grad()
        nn.functional.mse_loss(net(train[0]), train[1]).backward()
        opt.step()
    print("test MAE", score(net, *test))  # also


if __name__ == "__main__":
    main()
