"""Loading reaches the parameters, whatever a subclass's state_dict() returns."""

import torch


class Snapshotting(torch.nn.Linear):
    def state_dict(self, *args, **kwargs):
        return {name: each.clone() for name, each in super().state_dict(*args, **kwargs).items()}


torch.manual_seed(0)
layer = Snapshotting(1, 1)
print(layer.load_state_dict({"weight": torch.tensor([[5.0]]), "bias": torch.tensor([7.0])}))
print(layer.weight.detach(), layer.bias.detach())
