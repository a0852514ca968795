"""Each of these calls works."""

import torch
from torch import nn
from torch.optim import lr_scheduler
from torch.utils.data import BatchSampler, DataLoader, TensorDataset


def sgd():
    return torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1.0)


def plateau_after_unfreezing():
    optimizer = sgd()
    schedule = lr_scheduler.ReduceLROnPlateau(optimizer, patience=0)
    optimizer.add_param_group({"params": [torch.ones(1, requires_grad=True)]})
    schedule.step(1), schedule.step(1)


def old_batch_norm():
    layer = nn.BatchNorm1d(1)
    layer.load_state_dict({k: v for k, v in layer.state_dict().items() if k != "num_batches_tracked"})


for name, attempt in {
    "plateau": plateau_after_unfreezing,
    "batch norm without its counter": old_batch_norm,
    "sampler of lists": lambda: list(
        DataLoader(TensorDataset(torch.arange(4)), sampler=BatchSampler(range(4), 2, False))
    ),
    "len of iterator": lambda: len(iter(DataLoader(range(4)))),
    "worker_init_fn": lambda: DataLoader(range(4), worker_init_fn=None),
    "persistent_workers": lambda: DataLoader(range(4), persistent_workers=False),
    "step(epoch)": lambda: lr_scheduler.StepLR(sgd(), 2).step(5),
    "_LRScheduler": lambda: lr_scheduler._LRScheduler,
    "assign": lambda: nn.ReLU().load_state_dict({}, assign=True),
    "_is_view, for torchviz": lambda: torch.ones(1)._is_view(),
}.items():
    try:
        attempt()
        print(name, "ok")
    except Exception as e:
        print(name, type(e).__name__, str(e).splitlines()[0])
