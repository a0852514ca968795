"""The pictures of %%trace."""

SETUP = """
import numpy as np
import tensorkit as torch
import tensorkit_widgets
"""


def step(number):
    return lambda output: output.get_by_role("slider").fill(str(number - 1))


PICTURES = {
    "trace": ("%%trace\na = np.ones(3)\nt = torch.from_numpy(a)\na += 1\na = a + 1\nu = t[[0, 2]]", step(4)),
    "trace-lost-write": ("%%trace\nx = torch.tensor([3, 8, 5, 1])\nmask = x > 4\nx[mask][0] = 0", step(3)),
    "trace-error": (
        "%%trace\nm = torch.arange(6).view(2, 3)\ntry:\n    flat = m.t().view(-1)\n"
        "except RuntimeError:\n    flat = m.t().reshape(-1)",
        step(2),
    ),
}
