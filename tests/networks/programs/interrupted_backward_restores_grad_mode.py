"""Python handles a signal on entry to a function, so this interrupts backward() at each entry in turn."""

import sys

import torch

stuck = []
for at in range(1, 400):
    loss = (torch.ones(2, requires_grad=True) * 2).sum()
    entered = []

    def interrupt(frame, event, arg):
        if event == "call":
            entered.append(frame.f_code.co_qualname)
            if len(entered) == at:
                raise KeyboardInterrupt

    try:
        sys.setprofile(interrupt)
        loss.backward()
    except KeyboardInterrupt:
        pass
    sys.setprofile(None)
    if not torch.is_grad_enabled():
        stuck.append(entered[-1])
    torch.set_grad_enabled(True)
print("grad mode left off by an interrupt at:", stuck)
