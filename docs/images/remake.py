"""Remake the pictures in this folder from real widgets in real JupyterLab: `make pictures`."""

import tempfile
from pathlib import Path

from browser.lab import Notebook, Server, chromium, element

SETUP = """
import tensorkit as torch
from tensorkit.course.lessons import views_and_copies as exercises
from tensorkit_widgets import MemoryView
"""

# For each picture: the cell that makes it, and the element to point at.
PICTURES = {
    "memory-view": (
        "x = torch.tensor([[10, 11, 12], [13, 14, 15]])\n"
        "MemoryView(x=x, col=x[:, 1], a=x.numpy(), flat=x.t().reshape(-1))",
        ("col", 1),
    ),
    "memory-links": (
        "w = torch.tensor([1.0, 2.0], requires_grad=True)\n"
        "MemoryView(w=w, detached=w.detach(), data=w.data, cloned=w.clone(), strides=False)",
        None,
    ),
    "memory-big": (
        "big = torch.arange(4096 * 4096).view(4096, 4096)\nMemoryView(big=big, part=big[2000, 5:8])",
        None,
    ),
    "exercise": ("exercises.inside.check(lambda image: image[1:-1])", None),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        address = server.new_notebook("pictures", SETUP, *(code for code, _ in PICTURES.values()))
        notebook = Notebook(browser, address, scale=2).run_all()
        for position, (name, (_, pointed)) in enumerate(PICTURES.items(), start=1):
            output = notebook.cell(position).locator(".tensorkit-widget, .jp-RenderedHTML > div")
            output.scroll_into_view_if_needed()
            if pointed:
                element(output, *pointed).hover()
            else:
                notebook.page.mouse.move(0, 0)
            output.screenshot(path=Path(__file__).with_name(f"{name}.png"))
            print(f"Made {name}.png")


if __name__ == "__main__":
    main()
