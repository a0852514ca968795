import torch
from torch import nn

torch.manual_seed(29)


class MoE(nn.Module):
    def __init__(self, n_experts=4):
        super().__init__()
        self.router = nn.Linear(3, n_experts)
        self.experts = nn.ModuleList(nn.Linear(3, 1) for _ in range(n_experts))

    def forward(self, x):
        probs = self.router(x).softmax(-1)
        gate, choice = probs.topk(2, dim=-1)
        gate = gate / gate.sum(-1, keepdim=True)
        out = x.new_zeros(len(x), 1)
        for number, expert in enumerate(self.experts):
            rows, slot = torch.where(choice == number)
            if len(rows):
                out[rows] += gate[rows, slot, None] * expert(x[rows])
        load = torch.bincount(choice.flatten(), minlength=len(self.experts)) / choice.numel()
        return out, len(self.experts) * (load * probs.mean(0)).sum()


moe = MoE()
optimizer = torch.optim.Adam(moe.parameters(), lr=0.03)
for step in range(91):
    x = torch.randn(48, 3)
    out, balance = moe(x)
    error = nn.functional.mse_loss(out, x[:, :1].abs() + x[:, 1:2])
    optimizer.zero_grad()
    (error + 0.02 * balance).backward()
    optimizer.step()
    if step % 30 == 0:
        print(step, error.item())
