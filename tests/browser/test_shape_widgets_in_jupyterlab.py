"""StrideExplorer, BroadcastView and PromotionView in real JupyterLab."""

from playwright.sync_api import expect

from browser.lab import MISPLACED, refusal, sentence, widget_in
from browser.shape_widget_cases import AWKWARD, IMPORTS


def run(server, visit, name, *cells):
    notebook = visit(server.new_notebook(name, IMPORTS, *cells)).run_all()
    return notebook, *(widget_in(notebook, i + 1) for i in range(len(cells)))


def type_into(widget, label, typed):
    field = widget.get_by_label(label, exact=True)
    field.fill("")
    field.press_sequentially(typed)
    field.press("Enter")


def test_exploring_strides(server, visit):
    notebook, widget = run(server, visit, "strides", "view = StrideExplorer(x)\nview")
    widget.get_by_label("operations").select_option("t()")
    widget.get_by_role("button", name="Apply").click()
    expect(widget.get_by_label("strides")).to_have_value("1, 4")
    expect(widget).to_contain_text("view(-1) is impossible")
    assert "only one stride" in widget.get_by_role("application").get_attribute("aria-description")
    widget.locator(".stop").nth(1).hover()
    expect(sentence(widget)).to_contain_text("y[0, 1] is location 0 + 0×1 + 1×4 = 4.")
    expect(widget.locator(".cell.lit")).to_have_text(["4", "4"])

    type_into(widget, "shape to view as", "2, 2, 3")
    expect(sentence(widget)).to_contain_text("view(2, 2, 3) is possible")
    type_into(widget, "strides", "9, 9")
    expect(refusal(widget)).to_contain_text("the storage has 12 locations. Nothing was changed.")
    expect(widget.get_by_label("strides")).to_have_value("9, 9")
    type_into(widget, "strides", "0, 2")
    expect(sentence(widget)).to_contain_text("a stride of 0")
    type_into(widget, "operation", "[1:, ::2]")
    expect(widget.get_by_label("shape", exact=True)).to_have_value("3, 2")
    for shape in ("4, 3", "4, 3", "3, 4"):
        widget.get_by_role("button", name="Undo").click()
        expect(widget.get_by_label("shape", exact=True)).to_have_value(shape)
    assert notebook.ask_kernel("print(view.code, x.stride())") == "x (4, 1)"


def test_a_broadcast_and_a_promotion_need_no_kernel(server, visit):
    cells = "BroadcastView(p, q)", "BroadcastView(x, q, '@')", "PromotionView('sub', 3.14, torch.tensor([3]))"
    notebook, added, multiplied, promoted = run(server, visit, "no-kernel", *cells)
    expect(promoted).to_contain_text("PyTorch 2.13")
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    added.locator(".hue2[data-keys='r1_2']").hover()
    expect(sentence(added)).to_have_text("result[1, 2] = p[1, 0] + q[2] = 20 + 3 = 23")
    expect(added.locator(".lit:not(.ghost)")).to_have_text(["20", "3", "23"])
    added.get_by_role("tab", name="forward").press("ArrowRight")
    expect(added.get_by_role("tab", name="backward")).to_have_attribute("aria-selected", "true")
    added.locator("[data-keys='g1_2']").last.hover()
    expect(sentence(added)).to_have_text("grad(q)[2] = 1. + 1. + 1. = 3.")

    multiplied.locator(".hue2[data-keys='r1']").hover()
    expect(sentence(multiplied)).to_have_text("result[1] = x[1, :] · q = 4×1 + 5×2 + 6×3 + 7×4 = 60")
    expect(multiplied.locator(".lit")).to_have_text(["4", "5", "6", "7", "1", "2", "3", "4", "60"])

    slider = promoted.get_by_role("slider")
    slider.fill("3")
    expect(sentence(promoted)).to_contain_text("Kind decides")
    slider.press("ArrowLeft")
    expect(slider).to_have_attribute("aria-valuetext", "1.2")
    expect(sentence(promoted)).to_contain_text("priority decided")
    expect(promoted).to_contain_text("in int64: 3 - [3]")


def test_awkward_inputs_fit_in_700_pixels(server, visit):
    _, *widgets = run(server, visit, "awkward-shapes", *AWKWARD)
    for widget, cell in zip(widgets, AWKWARD, strict=True):
        assert widget.locator("svg").evaluate(MISPLACED) == [], cell
        assert widget.evaluate("(node) => Math.max(node.offsetWidth, node.scrollWidth)") <= 700, cell
