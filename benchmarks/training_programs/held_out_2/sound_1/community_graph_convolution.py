import torch
import torch.nn.functional as F

torch.manual_seed(37)
N = 60
group = torch.arange(N) % 3
same = group[:, None] == group[None, :]
edges = (torch.rand(N, N) < torch.where(same, 0.25, 0.02)).float()
adj = (edges + edges.T + torch.eye(N)).clamp(max=1)
scale = adj.sum(1).rsqrt()
adj = scale[:, None] * adj * scale
feats = torch.randn(N, 8) + F.one_hot(group, 8)
known = torch.arange(N) < 21


class GCN(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.one = torch.nn.Linear(8, 16)
        self.two = torch.nn.Linear(16, 3)

    def forward(self, x):
        x = F.dropout(F.relu(adj @ self.one(x)), 0.3, self.training)
        return adj @ self.two(x)


gcn = GCN()
opt = torch.optim.Adam(gcn.parameters(), lr=0.02, weight_decay=5e-4)
for epoch in range(80):
    opt.zero_grad()
    F.cross_entropy(gcn(feats)[known], group[known]).backward()
    opt.step()
gcn.eval()
print("unlabelled accuracy", (gcn(feats).argmax(1) == group)[~known].float().mean().item())
