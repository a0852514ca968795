"""The pictures of OperationView."""

SETUP = """
import tensorkit as torch
import tensorkit.nn.functional as F
from tensorkit_widgets import OperationView
image = (torch.arange(25.0) % 7).view(1, 1, 5, 5)
kernel = torch.tensor([[[[1.0, 0, -1], [2, 0, -2], [1, 0, -1]]]])
x, y = torch.arange(6.0).view(2, 3), torch.ones(2, 3)
"""


def point_at_result(number):
    return lambda output: output.locator("[data-result]").nth(number).hover()


PICTURES = {
    "operation/convolution": ("OperationView(F.conv2d, image, kernel, stride=2, padding=1)", point_at_result(1)),
    "operation/einsum": ("OperationView(torch.einsum, 'ij,kj->ik', x, y)", point_at_result(2)),
    "operation/backward": ("OperationView(F.max_pool2d, image, 3, stride=2).show_backward()", point_at_result(0)),
}
