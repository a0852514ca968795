"""Only Parameters and modules assigned as attributes are registered, not lists or plain tensors."""

import torch


class Loose(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.stages = [torch.nn.Linear(3, 2)]
        self.gain = torch.ones(2, requires_grad=True)


class Registered(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.stages = torch.nn.ModuleList([torch.nn.Linear(3, 2)])
        self.gain = torch.nn.Parameter(torch.ones(2))


try:
    torch.optim.SGD(Loose().parameters(), lr=0.1)
    print("no error")
except Exception as e:
    print(type(e).__name__, "an empty parameter list" in str(e))
model = Registered()
print([(name, tuple(p.shape)) for name, p in model.named_parameters()])
print(model)
print(model.gain)
try:
    model.gain = model.gain * 2
    print("no error")
except Exception as e:
    print(type(e).__name__, "torch.nn.Parameter or None expected" in str(e))
