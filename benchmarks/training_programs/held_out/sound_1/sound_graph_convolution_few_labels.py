import torch
from torch import nn

torch.manual_seed(6)
N = 60
community = torch.arange(N) % 3
same = community[:, None] == community[None, :]
edges = (torch.rand(N, N) < torch.where(same, 0.25, 0.02)).triu(1)
adjacency = (edges | edges.T).float() + torch.eye(N)
scale = adjacency.sum(1).rsqrt()
adjacency = scale[:, None] * adjacency * scale
features = torch.randn(N, 8) + torch.eye(8)[community]
labelled = torch.arange(N) < 18


class GCN(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(8, 16), nn.Linear(16, 3)

    def forward(self, x):
        x = torch.relu(adjacency @ self.first(x))
        x = nn.functional.dropout(x, 0.4, training=self.training)
        return (adjacency @ self.second(x)).log_softmax(1)


gcn = GCN()
optimizer = torch.optim.Adam(gcn.parameters(), lr=0.02, weight_decay=5e-4)
for epoch in range(70):
    optimizer.zero_grad()
    nn.functional.nll_loss(gcn(features)[labelled], community[labelled]).backward()
    optimizer.step()
gcn.eval()
with torch.no_grad():
    print("unlabelled accuracy", (gcn(features).argmax(1) == community)[~labelled].float().mean().item())
