"""The pictures of MemoryView."""

SETUP = """
import tensorkit as torch
from tensorkit_widgets import MemoryView
"""

# For each picture: the cell that makes it, and the element to point at or a function that acts on the output.
PICTURES = {
    "memory/sharing": (
        "x = torch.tensor([[10, 11, 12], [13, 14, 15]])\n"
        "MemoryView(x=x, col=x[:, 1], a=x.numpy(), flat=x.t().reshape(-1))",
        ("col", 1),
    ),
    "memory/links": (
        "w = torch.tensor([1.0, 2.0], requires_grad=True)\n"
        "MemoryView(w=w, detached=w.detach(), data=w.data, cloned=w.clone(), strides=False)",
        None,
    ),
    "memory/module": (
        "model = torch.nn.Sequential(torch.nn.Embedding(50, 16), torch.nn.LayerNorm(16), torch.nn.Linear(16, 50))\n"
        "model[2].weight = model[0].weight\nMemoryView(model)",
        None,
    ),
    "memory/big": (
        "big = torch.arange(4096 * 4096).view(4096, 4096)\nMemoryView(big=big, part=big[2000, 5:8])",
        None,
    ),
}
