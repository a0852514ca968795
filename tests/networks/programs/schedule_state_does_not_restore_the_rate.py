"""Loading only a schedule's state leaves the optimizer at its first rate. The optimizer's state is needed too."""

import torch


def fresh():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    return optimizer, torch.optim.lr_scheduler.MultiStepLR(optimizer, [2, 5], gamma=0.5)


def rates(optimizer, schedule, count):
    seen = []
    for _ in range(count):
        seen.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        schedule.step()
    return seen


old_optimizer, old_schedule = fresh()
print(rates(old_optimizer, old_schedule, 3))
for both in (False, True):
    optimizer, schedule = fresh()
    schedule.load_state_dict(old_schedule.state_dict())
    if both:
        optimizer.load_state_dict(old_optimizer.state_dict())
    print(both, schedule.get_last_lr(), rates(optimizer, schedule, 4))
