"""What `view.save("slide.html")` writes, opened as a file."""

import pytest
from playwright.sync_api import expect

import tensorkit as torch
from browser.lab import MISPLACED, element, note, refusal, sentence
from tensorkit.explain import trace
from tensorkit_widgets import BroadcastView, MemoryView, PromotionView, StrideExplorer
from tensorkit_widgets.tracing.view import TraceView


def test_it_points_by_mouse_and_by_keyboard_and_does_not_pretend_to_write(open_saved):
    x = torch.arange(6).view(2, 3)
    widget = open_saved(MemoryView(x=x, row=x[1]))
    element(widget, "row", 0).first.hover()
    expect(sentence(widget)).to_contain_text("x[1, 0]")
    expect(note(widget)).to_be_hidden()
    expect(widget.get_by_role("button")).to_have_count(0)
    widget.get_by_role("application").press("ArrowRight")
    expect(sentence(widget)).to_contain_text("x[1, 1]")
    widget.page.keyboard.press("Enter")
    expect(refusal(widget)).to_contain_text("Nothing was written. To change a number, make this picture in a notebook.")


def test_tabs_and_sliders_work_and_forms_are_left_out(open_saved):
    x = torch.ones(2, 3, requires_grad=True)
    widget = open_saved(BroadcastView(x, x[0]))
    forward = sentence(widget).text_content()
    widget.get_by_role("tab", name="backward").click()
    expect(sentence(widget)).not_to_have_text(forward)
    widget = open_saved(PromotionView("add", x, 1))
    widget.get_by_role("slider").press("Home")
    expect(widget).not_to_contain_text("PyTorch 2.13")
    widget = open_saved(StrideExplorer(x).apply("t()"))
    expect(widget.locator("input, select, button")).to_have_count(0)
    expect(widget).to_contain_text("x.t()")


@pytest.mark.parametrize(("dark", "ink"), [(False, "rgb(31, 35, 40)"), (True, "rgb(226, 226, 226)")])
def test_it_follows_the_readers_theme_and_shows_names_as_text(open_saved, dark, ink):
    name = "</script><!--<b>"
    widget = open_saved(MemoryView(**{name: torch.ones(2)}), dark=dark)
    expect(widget.locator(".cell text").first).to_have_css("fill", ink)
    expect(widget).to_contain_text(name)


def test_a_trace_steps_over_into_and_out_of_calls_by_keyboard(open_saved):
    source = "def bump(y):\n    y += 1\n    return y * 2\nx = torch.ones(3)\nz = bump(x)\nn = 1"
    steps = trace(source, {"torch": torch}).steps
    widget = open_saved(TraceView(source.split("\n"), steps, steps[0]._scene), height=400)
    for button, beginning in [
        ("Step into", "Line 1: bump is defined"),  # This line made no call.
        ("Next step", "Line 4:"),
        ("Next step", "Line 5:"),
        ("Next step", "Line 6:"),
        ("Previous step", "Line 5:"),
        ("Step into", "Line 1, in bump:"),
        ("Next step", "Line 2, in bump:"),
        ("Step out", "Line 5:"),
        ("Step into", "Line 1, in bump:"),
        ("Previous step", "Line 5:"),
        ("Step into", "Line 1, in bump:"),
    ]:
        widget.get_by_label(button).press("Enter")
        expect(sentence(widget)).to_contain_text(beginning)
    widget.get_by_role("slider").press("End")
    expect(widget.locator(".stack")).to_contain_text("the cell, line 5")
    for part in (widget.get_by_label("Next step"), sentence(widget), widget.locator(".current")):
        expect(part).to_be_in_viewport(ratio=1)
    assert widget.locator("svg").evaluate(MISPLACED) == []
    widget.get_by_label("Next step").press("Enter")
    expect(sentence(widget)).to_contain_text("Line 5:")
