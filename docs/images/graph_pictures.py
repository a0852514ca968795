"""The pictures of GraphView."""

SETUP = """
import tensorkit as torch
from tensorkit import explain
from tensorkit_widgets import GraphView
"""

PICTURES = {
    "graph-view": (
        "x = torch.tensor(3.0)\nw = torch.tensor(2.0, requires_grad=True)\n"
        "h = w * x\ny = h + w\nloss = y ** 2\nGraphView(loss, step=5)",
        None,
    ),
    "graph-overwritten": (
        "a = torch.tensor([1.0, 2.0], requires_grad=True)\n"
        "y = a.exp()\ny += 1\nloss = y.sum()\nGraphView(loss, step=-1)",
        None,
    ),
    "graph-folded": (
        "w = torch.tensor(2.0, requires_grad=True)\ntotal = 0\n"
        "for turn in range(1000):\n    loss = w * turn\n    total += loss\nGraphView(total, limit=12, step=5)",
        None,
    ),
}
