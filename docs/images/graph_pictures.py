"""The pictures of GraphView."""

SETUP = """
import tensorkit as torch
from tensorkit import explain, nn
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
        "torch.manual_seed(0)\ncell = nn.RNNCell(3, 4)\nh = torch.zeros(2, 4)\n"
        "for x in torch.randn(50, 2, 3):\n    h = cell(x, h)\n    h = h / 2\nloss = h.sum()\nGraphView(loss, step=-1)",
        None,
    ),
    "graph-network": (
        "torch.manual_seed(0)\nmodel = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 1))\n"
        "x, y = torch.randn(2, 3), torch.randn(2, 1)\nloss = nn.functional.mse_loss(model(x), y)\n"
        "GraphView(loss, step=-2)",
        lambda output: output.locator(".node.leaf").get_by_text("model[0].weight", exact=True).click(),
    ),
}
