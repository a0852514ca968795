import torch
import torch.nn.functional as F

torch.manual_seed(30)
districts = torch.randn(180, 7)
shares = torch.softmax(districts @ torch.randn(7, 5) * 0.5, dim=1)

W = torch.zeros(7, 5, requires_grad=True)
b = torch.zeros(5, requires_grad=True)
optimizer = torch.optim.Adam([W, b], lr=0.05)


def predict(x):
    return F.softmax(x @ W + b, dim=1)  # also


def divergence(predicted, observed):
    return F.kl_div(predicted, observed, reduction="batchmean")  # fix: return F.kl_div(predicted.log(), observed, reduction="batchmean")


for i in range(120):
    optimizer.zero_grad()
    kl = divergence(predict(districts), shares)
    kl.backward()
    optimizer.step()

with torch.no_grad():
    print(f"KL {kl.item():.4f}  mean share error {(predict(districts) - shares).abs().mean().item():.4f}")
