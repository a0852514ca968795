"""OperationView on its saved page."""

from playwright.sync_api import expect

import tensorkit as torch
from browser.lab import MISPLACED, sentence
from tensorkit_widgets import OperationView


def lit(widget, style=".lit"):
    return widget.locator(f".cell{style} text").all_text_contents()


def cell(widget, words):
    return widget.locator(f".cell[data-say^='{words}']")


def test_links_have_a_direction_and_follow_the_keyboard(open_saved):
    x, w = torch.tensor([[1, 2], [3, 4]]), torch.tensor([[5, 0], [6, 7]])
    widget = open_saved(OperationView(torch.matmul, x, w))
    cell(widget, "result[0, 1]").hover()
    assert lit(widget) == ["1", "2", "0", "7", "14"]
    cell(widget, "x[0, 0]").hover()
    assert lit(widget) == ["1", "17", "14"]  # Not the other elements that those were made from.
    widget.get_by_role("application").press("ArrowDown")
    expect(sentence(widget)).to_have_text("x[1, 0] = 3 reaches result[1, :].")


def test_the_window_slides_and_the_gradient_goes_to_the_largest(open_saved):
    image = torch.tensor([[[1.0, 2, 3], [4, 5, 6]]])
    widget = open_saved(OperationView(torch.nn.MaxPool2d(2, padding=1), image), dark=True)
    assert widget.locator("svg").evaluate(MISPLACED) == []
    widget.get_by_role("button", name="Play").click()
    assert lit(widget) == ["-inf", "-inf", "-inf", "1.", "1."]
    expect(widget.locator(".cell.lit text")).to_have_text(["-inf", "-inf", "2.", "3.", "3."])
    widget.get_by_role("tab", name="backward").click()
    cell(widget, "The gradient of result[0, 1, 1]").hover()
    assert lit(widget, ".pale") == ["0."]
    expect(sentence(widget)).to_contain_text("goes to image.grad[0, 1, 2], unchanged")


def test_nothing_overlaps_and_names_stay_text(open_saved):
    def function(batch, other):
        return {"<b>&": torch.einsum("bij,jk->bik", batch, other)}

    widget = open_saved(OperationView(function, torch.arange(2400.0).view(4, 20, 30) / 7, torch.ones(30, 2)))
    assert widget.locator("svg").evaluate(MISPLACED) == []
    expect(widget.locator(".name").last).to_have_text("result_<b>&")
    expect(widget.get_by_text("Scroll sideways")).to_be_hidden()


def test_the_still_picture_has_an_element_pointed_at():
    view = OperationView(torch.sum, torch.ones(2, 3), dim=0)
    assert view.to_svg().count('class="cell hue0 lit"') == 2
    assert "result (3,): [2., 2., 2.]" in repr(view)
    assert "input.grad" in view.show_backward().to_svg()
