"""State carried between training steps drags the freed graph along unless it is detached."""

import torch

decay = torch.tensor(0.5, requires_grad=True)
state = torch.tensor(8.0)
state = state * decay
state.backward()
state = state * decay
try:
    state.backward()
    print("no error")
except Exception as e:
    print(type(e).__name__, "the graph a second time" in str(e))
state = torch.tensor(8.0)
for _ in range(3):
    decay.grad = None
    state = state.detach() * decay
    state.backward()
    print(state, decay.grad)
