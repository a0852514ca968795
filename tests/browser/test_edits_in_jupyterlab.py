"""Typing into pictures as a beginner does, in real JupyterLab. Each test runs the cells that it needs."""

import pytest
from playwright.sync_api import expect

import tensorkit
from browser.lab import element, note, refusal, sentence, widget_in

CELLS = {
    "imports": "import tensorkit as torch\nfrom tensorkit_widgets import *",
    "scores": "scores = torch.tensor([70, 85, 90])\nbackup = scores[:]",
    "picture": "MemoryView(scores=scores, backup=backup)",
    "own tensor": "a = torch.arange(4)\nMemoryView(a=a)",
    "strides": "x = torch.arange(12).view(3, 4)\nview = StrideExplorer(x)\nview",
    "last": "",
}
PANEL = "jupyterapp.shell.currentWidget.content"


@pytest.fixture(scope="module")
def notebook(shared_server, visit_once):
    opened = visit_once(shared_server.new_notebook("edits", *CELLS.values()))
    run(opened, "imports")
    return opened


def run(notebook, name):
    notebook.page.evaluate(f"{PANEL}.activeCellIndex = {list(CELLS).index(name)}")
    notebook.command("notebook:run-cell")
    return widget_in(notebook, list(CELLS).index(name))


def field(widget, label):
    return widget.get_by_label(label, exact=True)


def test_a_picture_says_when_its_names_have_moved_on(notebook):
    run(notebook, "scores")
    widget = run(notebook, "picture")
    element(widget, "scores", 0).click()
    notebook.page.keyboard.type("1\n")
    expect(sentence(widget)).to_contain_text("scores[0] is now 1.")
    expect(note(widget)).to_be_hidden()

    run(notebook, "scores")
    expect(note(widget)).to_contain_text("scores and backup have been reassigned")
    expect(sentence(widget)).not_to_contain_text("is now")
    element(widget, "scores", 1).click()
    notebook.page.keyboard.type("42\n")
    expect(sentence(widget)).to_contain_text("Your variables scores and backup did not change")
    assert notebook.ask_kernel("print(scores.tolist()); del backup") == "[70, 85, 90]"
    expect(note(widget)).to_contain_text("backup no longer exists")


@pytest.mark.parametrize("keys", [["Shift+Enter"], ["Enter", "Shift+Enter"], ["Tab", "Shift+Enter"]])
def test_shift_enter_after_an_edit_moves_on_and_keeps_it(notebook, keys):
    widget = run(notebook, "own tensor")
    element(widget, "a", 1).click()
    for key in ["9", *keys]:
        notebook.page.keyboard.press(key)
    expect(notebook.cell(4)).to_contain_class("jp-mod-active")
    expect(element(widget, "a", 1)).to_have_text("9")
    assert notebook.ask_kernel("print(a.tolist(), a._version)") == "[0, 9, 2, 3] 1"


def test_shift_enter_with_no_edit_runs_the_cell(notebook):
    widget = run(notebook, "own tensor")
    notebook.ask_kernel("a[0] = 5")
    widget.get_by_role("application").press("Shift+Enter")
    expect(notebook.cell(4)).to_contain_class("jp-mod-active")
    assert notebook.ask_kernel("print(a.tolist())") == "[0, 1, 2, 3]"


def test_leaving_a_cell_writes_what_was_typed(notebook):
    widget, keyboard = run(notebook, "own tensor"), notebook.page.keyboard
    element(widget, "a", 3).click()  # Nothing is typed here, so nothing is written.
    element(widget, "a", 0).click()
    keyboard.type("7")
    element(widget, "a", 2).hover()
    notebook.page.mouse.down()
    expect(element(widget, "a", 0)).to_have_text("7")  # The picture is redrawn in the middle of the click.
    notebook.page.mouse.up()
    keyboard.type("8")
    notebook.cell(3).locator(".cm-content").click()
    expect(element(widget, "a", 2)).to_have_text("8")

    element(widget, "a", 1).click()
    keyboard.type("ten")
    keyboard.press("Tab")
    expect(refusal(widget)).to_have_text('"ten" is not a number. Nothing was written.')
    element(widget, "a", 3).hover()
    expect(sentence(widget)).to_contain_text("a[3] is location")
    expect(refusal(widget)).to_be_visible()
    assert notebook.ask_kernel("print(a.tolist(), a._version)") == "[7, 1, 8, 3] 2"


def test_the_fields_of_a_stride_explorer_keep_what_was_typed(notebook):
    widget, keyboard = run(notebook, "strides"), notebook.page.keyboard
    field(widget, "operation").fill("[1:]")
    field(widget, "shape").fill("12")
    keyboard.press("Tab")  # One axis with two strides would be refused, were it sent now.
    keyboard.type("1")
    field(widget, "shape to view as").fill("5")
    expect(widget).to_contain_text("y = x.as_strided((12,), (1,), 0)")
    expect(field(widget, "shape to view as")).to_have_value("5")
    field(widget, "operation").focus()
    expect(widget).to_contain_text("y.view(5) is impossible")
    expect(field(widget, "operation")).to_have_value("[1:]")

    keyboard.press("Shift+Enter")
    expect(notebook.cell(5)).to_contain_class("jp-mod-active")
    expect(field(widget, "shape")).to_have_value("11")
    assert notebook.ask_kernel("print(view.code)") == "x.as_strided((12,), (1,), 0)[1:]"


def test_a_refusal_stays_whole_beside_the_controls(notebook):
    widget = run(notebook, "strides")
    field(widget, "operation").fill("x.t().view(-1)")
    widget.get_by_role("button", name="Apply").click()
    with pytest.raises(RuntimeError) as raised:
        tensorkit.arange(12).view(3, 4).t().view(-1)
    expect(refusal(widget)).to_contain_text(str(raised.value))
    expect(widget).not_to_contain_text("is possible")
    widget.locator(".stop").nth(1).hover()
    expect(sentence(widget)).to_contain_text("y[0, 1] is location")
    panel, box = widget.locator(".tensorkit-panel").bounding_box(), refusal(widget).bounding_box()
    assert 0 <= box["y"] - panel["y"] - panel["height"] < 20

    field(widget, "operation").fill("x[0]")
    field(widget, "operation").press("Enter")
    expect(widget).to_contain_text("y = x[0]")
    expect(refusal(widget)).to_be_hidden()
