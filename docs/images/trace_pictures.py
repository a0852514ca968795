"""The pictures of %%trace."""

SETUP = """
import numpy as np
import tensorkit as torch
import tensorkit_widgets
"""


def step(number):
    return lambda output: output.get_by_role("slider").fill(str(number - 1))


def pressing(*labels):
    def press(output):
        for label in labels:
            output.get_by_label(label).click()

    return press


CALL = "%%trace\ndef bump(y):\n    y += 1\n    return y * 2\n\nx = torch.zeros(4)\nz = bump(x[2:])"
MODEL = """%%trace
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv2d(3, 8, 3)
        self.head = torch.nn.Linear(288, 10)

    def forward(self, x):
        maps = self.conv(x).relu()
        flat = maps.flatten(1)
        return self.head(flat)

torch.manual_seed(0)
model, images = Net(), torch.rand(32, 3, 8, 8)
logits = model(images)"""

PICTURES = {
    "trace/call": (CALL, pressing("Next step", "Next step", "Step into", "Next step")),
    "trace/model": (MODEL, pressing(*["Next step"] * 3, "Step into", "Next step", "Next step")),
    "trace/names": ("%%trace\na = np.ones(3)\nt = torch.from_numpy(a)\na += 1\na = a + 1\nu = t[[0, 2]]", step(4)),
    "trace/lost-write": ("%%trace\nx = torch.tensor([3, 8, 5, 1])\nmask = x > 4\nx[mask][0] = 0", step(3)),
    "trace/error": (
        "%%trace\nm = torch.arange(6).view(2, 3)\ntry:\n    flat = m.t().view(-1)\n"
        "except RuntimeError:\n    flat = m.t().reshape(-1)",
        step(2),
    ),
}
