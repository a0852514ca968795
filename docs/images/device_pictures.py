"""The picture of DeviceView."""

SETUP = """
import tensorkit as torch
from tensorkit_widgets import DeviceView

torch.cuda.simulate()
"""

PICTURES = {
    "device/transfers": (
        "x = torch.tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])\n"
        'with DeviceView() as view:\n    y = x.to("cuda")\n    total = 0\n'
        "    for step in range(100):\n        total += (y * step).sum().item()\n"
        "    if y.max() > 5:\n        back = (y * 2).cpu()",
        None,
    ),
}
