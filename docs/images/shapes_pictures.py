"""The pictures of StrideExplorer, BroadcastView and PromotionView."""

SETUP = """
import tensorkit as torch
from tensorkit_widgets import BroadcastView, PromotionView, StrideExplorer
x = torch.arange(10, 22).view(3, 4)
p, q = torch.tensor([[10.0], [20.0], [30.0]], requires_grad=True), torch.arange(1.0, 5.0, requires_grad=True)
"""


def point_at(selector):
    return lambda output: output.locator(selector).last.hover()


PICTURES = {
    "shapes/strides": ("StrideExplorer(x).apply('t()')", point_at(".hue0.cell[data-keys='slot9']")),
    "shapes/broadcast": ("BroadcastView(p, q)", point_at("[data-keys='r1_2']")),
    "shapes/broadcast-backward": ("BroadcastView(p, q, op='*', backward=True)", point_at("[data-keys='g1_2']")),
    "shapes/broadcast-mismatch": ("totals = x.sum(dim=1)\nBroadcastView(x, totals, op='/')", None),
    "shapes/broadcast-product": (
        "batch, w = torch.arange(12).view(2, 2, 3), torch.arange(6).view(3, 2)\nBroadcastView(batch, w, op='@')",
        point_at("[data-keys='r1_1_0']"),
    ),
    "shapes/promotion": ("t = torch.tensor([3])\nPromotionView('sub', 3.14, t, release='1.2')", None),
}
