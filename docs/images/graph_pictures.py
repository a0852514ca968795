"""The pictures of GraphView."""

SETUP = """
import tensorkit as torch
from tensorkit import explain, nn
from tensorkit_widgets import GraphView
"""


def make_room(output):
    output.page.set_viewport_size({**output.page.viewport_size, "height": 1600})
    output.page.mouse.move(0, 0)


def choose_the_first_weight(output):
    make_room(output)
    output.locator(".node.leaf").get_by_text("model[0].weight", exact=True).click()
    output.page.mouse.move(0, 0)


PICTURES = {
    "graph/backward": (
        "x = torch.tensor(3.0)\nw = torch.tensor(2.0, requires_grad=True)\n"
        "h = w * x\ny = h + w\nloss = y ** 2\nGraphView(loss, step=5)",
        None,
    ),
    "graph/overwritten": (
        "a = torch.tensor([1.0, 2.0], requires_grad=True)\n"
        "y = a.exp()\ny += 1\nloss = y.sum()\nGraphView(loss, step=-1)",
        None,
    ),
    "graph/folded": (
        "torch.manual_seed(0)\nlayers = [each for _ in range(20) for each in (nn.Linear(8, 8), nn.Sigmoid())]\n"
        "model, x = nn.Sequential(*layers), torch.randn(4, 8)\nloss = model(x).sum()\nGraphView(loss, step=-2)",
        make_room,
    ),
    "graph/network": (
        "torch.manual_seed(0)\nmodel = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 1))\n"
        "x, y = torch.randn(2, 3), torch.randn(2, 1)\nloss = nn.functional.mse_loss(model(x), y)\n"
        "GraphView(loss, step=-2)",
        choose_the_first_weight,
    ),
}
