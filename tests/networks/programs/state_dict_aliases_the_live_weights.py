"""state_dict shares memory with the model, so only a deep copy is a snapshot."""

import copy

import torch

model = torch.nn.Linear(2, 1, bias=False)
model.load_state_dict({"weight": torch.tensor([[1.0, 2.0]])})
alias, snapshot = model.state_dict(), copy.deepcopy(model.state_dict())
opt = torch.optim.SGD(model.parameters(), lr=0.5)
model(torch.tensor([[4.0, 6.0]])).sum().backward()
opt.step()
print(alias["weight"], snapshot["weight"])
print(model.load_state_dict(snapshot))
print(alias["weight"])
