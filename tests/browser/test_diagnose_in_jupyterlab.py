"""%%diagnose in real JupyterLab."""

from playwright.sync_api import expect

SETUP = "import tensorkit as torch, tensorkit_widgets\nw = torch.zeros(3, 1, requires_grad=True)\nx = torch.ones(8, 3)"
ENDLESS = """%%diagnose
for step in range(10**9):
    ((x @ w - x[:, 0]) ** 2).mean().backward()  # <b>costs $1 or $2</b>
    w.data -= 0.01 * w.grad
    w.grad = None
    if step == 9:
        print("ten steps", flush=True)"""


def test_an_interrupted_cell_shows_its_findings(server, visit):
    notebook = visit(server.new_notebook("diagnose", SETUP, ENDLESS))
    notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    outputs = notebook.cell(1).locator(".jp-OutputArea")
    expect(outputs).to_contain_text("ten steps")
    notebook.command("notebook:interrupt-kernel")
    expect(outputs).to_contain_text("1. Two shapes are broadcast by accident")
    expect(outputs.locator(".jp-RenderedHTML")).to_contain_text("# <b>costs $1 or $2</b>")
    expect(outputs).to_contain_text("KeyboardInterrupt")
