"""DeviceView in real JupyterLab."""

from playwright.sync_api import expect

from browser.lab import MISPLACED, sentence, widget_in

IMPORTS = "import numpy as np, tensorkit as torch\nfrom tensorkit_widgets import *\ntorch.cuda.simulate()"
LOOP = (
    "x = torch.ones(2, 3)\nwith DeviceView() as view:\n    y = x.to('cuda')\n    for i in range(50):\n"
    "        y.sum().item()"
)
ENDS_IN_VIEW = "with DeviceView() as view:\n    display(y)\nview"
RAISES = "with DeviceView():\n    y.cpu() + y"
FILES_AND_CHECKS = (
    "import io\nfile, two = io.BytesIO(), torch.tensor(2.0)\nwith DeviceView(y=y, two=two):\n    torch.save(y, file)\n"
    "    torch.equal(y, y * two)\n    torch.rand_like(y)"
)
AWKWARD = [
    "big = torch.arange(4096 * 4096.0, device='cuda').view(4096, 4096)\nq = torch.tensor([2**62, -(2**63)] * 5)\n"
    "DeviceView(big=big, **{f'row_{i}': big[i] for i in range(8)}, **{'<b>&': q, 'W' * 80: q.cuda()},\n"
    "           nan=np.array([np.nan, -2e-30]), none=torch.ones(0), pinned=q.pin_memory(), deep=torch.ones([1] * 30))",
    "model = torch.nn.Sequential(*[torch.nn.Linear(3, 3) for _ in range(5)])\n"
    "def a_function_with_a_name_that_goes_on_and_on(t):\n    return float(t)  # " + "and more " * 12 + "\n"
    "with DeviceView(model=model):\n    loss = model.to('cuda')(torch.ones(3).cuda()).cpu().sum()\n"
    "    loss.backward()\n    for i in range(1000):\n        a_function_with_a_name_that_goes_on_and_on(big[0, i])\n"
    + "    big[0].tolist()\n"
    * 10,
    "BroadcastView(big, big[0], '*', backward=True)",
    "w = torch.ones(3, requires_grad=True)\nGraphView((w.cuda() * 2).sum().cpu())",
    "%%trace\nu = torch.ones(3)\nv = u.cuda()\nv.data += 1",
]


def test_pointing_at_transfers(server, visit):
    notebook = visit(server.new_notebook("devices", IMPORTS, LOOP, ENDS_IN_VIEW, FILES_AND_CHECKS, RAISES)).run_all()
    expect(sentence(widget_in(notebook, 4))).to_contain_text("The block made 1 transfer (24 bytes) to the host.")
    assert [widget_in(notebook, cell).count() for cell in (1, 2, 3, 4)] == [1, 1, 1, 1]
    expect(widget_in(notebook, 2).locator(".transfer")).to_contain_text("line 2display(y)24 byteshidden in printing")
    expect(widget_in(notebook, 3).locator(".transfer")).to_contain_text(
        ["hidden in saving", "hidden in a comparison", "tensorkit's own, for random numbers"]
    )
    shafts = widget_in(notebook, 3).locator(".transfer .shaft")
    save, equal, rand = shafts.evaluate_all("all => all.map(each => getComputedStyle(each).strokeDasharray)")
    assert "none" != save == equal != rand != "none"

    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")  # Pointing needs no kernel.
    widget = widget_in(notebook, 1)
    expect(sentence(widget)).to_contain_text("50 were hidden in item(). This GPU is simulated")
    widget.locator(".transfer").first.hover()
    expect(sentence(widget)).to_contain_text("Line 3 sent 24 bytes of x to the GPU.")
    expect(widget.locator(".resident.lit .name")).to_have_text(["x"])
    widget.get_by_role("application").press("ArrowDown")
    expect(sentence(widget)).to_contain_text("Line 5 sent 200 bytes to the host in 50 transfers.")


def test_nothing_overlaps_at_700_pixels(server, visit):
    notebook = visit(server.new_notebook("awkward-devices", IMPORTS, *AWKWARD)).run_all()
    for position in range(1, len(AWKWARD) + 1):
        picture = widget_in(notebook, position).locator(".tensorkit-stage svg")
        assert picture.evaluate(MISPLACED) == []
        assert picture.bounding_box()["width"] <= 662
