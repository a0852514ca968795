"""A leaf that requires grad, or a view of it, can be changed in place only under no_grad."""

import torch

knob = torch.tensor([4.0, -2.0], requires_grad=True)
(knob**2).sum().backward()
try:
    knob -= 0.25 * knob.grad
    print("no error")
except Exception as e:
    print(type(e).__name__, "leaf Variable that requires grad" in str(e))
try:
    knob[0] = 1.0
    print("no error")
except Exception as e:
    print(type(e).__name__, "view of a leaf Variable" in str(e))
print(knob)
with torch.no_grad():
    knob -= 0.25 * knob.grad
print(knob, knob.is_leaf)
