"""%%trace in real JupyterLab."""

from playwright.sync_api import expect

from browser.lab import MISPLACED, sentence, widget_in

IMPORTS = "import numpy as np, tensorkit as torch, tensorkit_widgets"
SHARING = "%%trace\na = np.ones(3)\nt = torch.from_numpy(a)\na += 1\na = a + 1\nprint('once')\nt.sum().item()"
FAILING = "%%trace\nx = torch.ones(2, 3)\ny = x + torch.ones(2)\nnever = 1"
AWKWARD = [
    "%%trace\nbig = torch.arange(4096 * 4096).view(4096, 4096) / -7\nbit = big[2000, 5:8]\n"
    "batch = torch.zeros(64, 3, 224, 224)\nbit[0] = float('nan')",
    "%%trace\nq = torch.arange(24).view(2, 3, 4)\np = r = s = u = a_name_that_goes_on_and_on_and_on_for_ever = q\n"
    "d = {'<b>&': torch.tensor([2**62, -(2**63)] * 5), 'none': q[:0], 'one': q[1, 1, 1]}  # " + "and more " * 9,
    "%%trace\nw = torch.ones(8, requires_grad=True)\nparts = w.split(1)\nfor i in range(2):\n"
    + "    pass\n" * 8
    + "    (w * w).sum().backward()",
]


def test_stepping(server, visit):
    notebook = visit(server.new_notebook("trace", IMPORTS, SHARING, FAILING)).run_all()
    failed = widget_in(notebook, 2)
    expect(sentence(failed)).to_contain_text("Line 3: x + torch.ones(2) raised RuntimeError")
    expect(failed.locator(".wrong")).to_have_text(["3", "2"])
    expect(notebook.cell(2).locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_contain_text(
        "Cell In[3], line 3"
    )
    outputs = notebook.cell(1).locator(".jp-OutputArea-output")
    assert (outputs.count(), outputs.first.inner_text().strip(), outputs.last.inner_text().strip()) == (
        3,
        "once",
        "6.0",
    )

    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")  # Stepping needs no kernel.
    widget = widget_in(notebook, 1)
    expect(sentence(widget)).to_contain_text("Line 2: np.ones(3) put its result in new memory.")
    widget.get_by_label("Next step").click()
    notebook.page.keyboard.press("Enter")
    expect(widget.locator(".badge")).to_have_text(["new", "view", "write"])
    expect(widget.locator(".changed")).to_have_text(["2."] * 9)
    widget.get_by_role("slider").press("ArrowRight")
    expect(sentence(widget)).to_contain_text("The name a moved: t still reads storage A")
    widget.locator("[data-say^='t[1]']").hover()
    expect(widget.locator(".lit")).to_have_count(2)


def test_nothing_overlaps_at_700_pixels(server, visit):
    notebook = visit(server.new_notebook("awkward-traces", IMPORTS, *AWKWARD, FAILING)).run_all()
    for position in range(1, len(AWKWARD) + 2):
        widget = widget_in(notebook, position)
        slider = widget.get_by_role("slider")
        for step in range(int(slider.get_attribute("max")) + 1):
            slider.fill(str(step))
            picture = widget.locator(".tensorkit-stage svg")
            assert picture.evaluate(MISPLACED) == []
            assert int(picture.get_attribute("width")) <= 660
