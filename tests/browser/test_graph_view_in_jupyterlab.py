"""GraphView in real JupyterLab. One notebook holds every case."""

import pytest
from playwright.sync_api import expect

from browser.lab import sentence

CELLS = {
    "setup": "import tensorkit as torch\nfrom tensorkit_widgets import GraphView",
    "small": "x = torch.tensor(3.0)\nw = torch.tensor(2.0, requires_grad=True)\n"
    "h = w * x\ny = h + w\nloss = y ** 2\nGraphView(loss)",
    "tall": "s = torch.tensor(0.5)\ntotal = 0\nfor i in range(5):\n"
    "    s = (w * s + w * i).tanh()\n    total = total + s * s\nGraphView(total, limit=80)",
    "awkward": "odd = {'<b>&' + 'W' * 9 * i: torch.tensor([1e20 / 7, -2e-30, float('nan')], requires_grad=True)"
    " for i in range(8)}\nGraphView((torch.stack(list(odd.values())) ** 2).sum(), step=-1, **odd)",
    "deep": "model = torch.nn.Sequential(*[torch.nn.Linear(70, 70) for _ in range(30)])\n"
    "GraphView(model(torch.ones(70)).sum())",
    "trace": "%%trace\ntraced = (w * x).sin()\ntraced.backward()",
    "traced": "GraphView(traced)",
}
SPILLED = """(svg) => [...svg.querySelectorAll(".node text")].filter((text) => {
    const [words, card] = [text, text.parentNode.querySelector(".face")].map((each) => each.getBoundingClientRect());
    return words.right > card.right || words.bottom > card.bottom;
}).map((text) => text.textContent)"""


@pytest.fixture(scope="module")
def notebook(shared_server, visit_once):
    return visit_once(shared_server.new_notebook("graphs", *CELLS.values()), height=1100).run_all()


def widget_in(notebook, name):
    widget = notebook.cell(list(CELLS).index(name)).locator(".tensorkit-widget")
    widget.scroll_into_view_if_needed()
    return widget


def press(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def view_box(widget):
    return [float(each) for each in widget.locator("svg").get_attribute("viewBox").split()]


def test_stepping_pointing_and_playing(notebook):
    widget = widget_in(notebook, "small")
    for _ in range(4):
        press(widget, "Next step")
    expect(sentence(widget)).to_contain_text("grad(h) * x = 16 * 3 = 48")
    expect(widget.locator(".node.is-active")).to_contain_text("h = w * x")
    widget.get_by_text("saved x at v0").hover()
    expect(widget.locator(".node.lit")).to_contain_text("no grad")

    press(widget, "Play")
    expect(widget).to_contain_text("step 7 of 7")
    expect(widget.locator(".node.leaf")).to_contain_text(".grad 64")
    press(widget, "Play")
    press(widget, "Pause")
    paused = widget.get_by_role("slider").input_value()
    notebook.page.wait_for_timeout(2000)
    assert widget.get_by_role("slider").input_value() == paused != "6"
    assert notebook.ask_kernel("print(loss.grad_fn.freed)") == "False"


def test_panning_zooming_and_following(notebook):
    widget, mouse = widget_in(notebook, "tall"), notebook.page.mouse
    widget.locator("svg").hover(position={"x": 20, "y": 100})
    stage, (_, top, width, _) = widget.locator("svg").bounding_box(), view_box(widget)
    mouse.down()
    mouse.move(stage["x"] + 20, stage["y"] + 300, steps=5)
    mouse.up()
    assert view_box(widget)[1] == pytest.approx(top - 200 * width / stage["width"], abs=5)

    press(widget, "Zoom in")
    assert view_box(widget)[2] == pytest.approx(width / 1.25)
    widget.get_by_role("application").press("-")
    assert view_box(widget)[2] == pytest.approx(width)

    widget.get_by_role("slider").fill("25")
    active, stage = widget.locator(".node.is-active").bounding_box(), widget.locator("svg").bounding_box()
    assert stage["y"] < active["y"] < stage["y"] + stage["height"] - active["height"]

    widget.locator("svg").hover()
    notebook.page.keyboard.down("Control")
    mouse.wheel(0, -100)
    notebook.page.keyboard.up("Control")
    notebook.page.wait_for_function(
        "([svg, was]) => svg.viewBox.baseVal.width < was - 50", arg=[widget.locator("svg").element_handle(), width]
    )

    expect(widget.get_by_text("more below")).to_be_visible()
    press(widget, "Fit")
    expect(widget.get_by_text("more below")).to_be_hidden()
    expect(widget.get_by_text("more above")).to_be_hidden()


@pytest.mark.parametrize("name", ["small", "tall", "awkward"])
def test_words_stay_on_their_cards(notebook, name):
    widget = widget_in(notebook, name)
    assert widget.locator(".node").count() > 4
    assert widget.locator("svg").evaluate(SPILLED) == []
    assert widget.locator("b").count() == 0


def test_the_kernel_sends_the_pages_and_numbers_that_were_left_out(notebook):
    widget = widget_in(notebook, "deep")
    for title in "model[1] … model[28]", "model[1] … model[4]", "model[1]":
        widget.locator(".node.group").get_by_text(title, exact=True).click()
        expect(widget.get_by_role("navigation").locator("strong")).to_have_text(title)
    widget.locator(".node.leaf").get_by_text("model[1].weight", exact=True).click()
    widget.get_by_label("Index into model[1].weight").fill("-1, 69")
    shown = widget.locator(".tensorkit-elements").first.get_by_role("status")
    expect(shown).to_have_text(f"is {notebook.ask_kernel('print(model[1].weight.detach().numpy()[69, 69])')}")


def test_a_traced_cell_is_recorded(notebook):
    expect(sentence(widget_in(notebook, "traced"))).to_contain_text("replay the backward pass that was recorded")
