"""ModelView on its saved page, where there is no kernel."""

import pytest
from explain.model import models
from playwright.sync_api import expect

import tensorkit
from browser.lab import MISPLACED, sentence
from tensorkit_widgets import ModelView

# The pairs of boxes that overlap, and the labels that lie on a box.
OVERLAPPING = """(svg) => {
    const parts = [...svg.querySelectorAll(".box .tint, .shape")].filter((part) => !part.closest("[display='none']"));
    const boxes = parts.map((part) => part.getBoundingClientRect());
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const overlaps = (_, i) => boxes.slice(i + 1).some((box) => meet(boxes[i], box));
    return parts.filter(overlaps).map((part) => part.parentNode.textContent);
}"""


def box(widget, words):
    return widget.locator(".box:visible", has_text=words).first


def test_a_transformer_opens_on_one_screen_and_down_to_single_operations(open_saved):
    widget = open_saved(ModelView(*models.gpt(tensorkit)).name_axes("batch time"))
    assert widget.bounding_box()["height"] <= 900
    box(widget, "Attention").click()
    box(widget, "softmax").click()
    details = widget.get_by_role("region")
    for words in "F.softmax(", "batch", "time", "mean 0.1":
        expect(details).to_contain_text(words)
    assert details.locator("image").count() >= 2
    assert [words for svg in details.locator("svg").all() for words in svg.evaluate(MISPLACED)] == []
    assert widget.locator(".tensorkit-stage svg").evaluate(OVERLAPPING) == []


def test_the_keyboard_opens_a_box_and_closes_it(open_saved):
    widget = open_saved(ModelView(*models.gpt(tensorkit, layers=2)), width=1000, dark=True)
    stage = widget.get_by_role("application")
    box(widget, "LayerNorm").click()
    stage.press("ArrowDown")
    expect(sentence(widget)).to_contain_text("Attention")
    stage.press("Enter")
    expect(box(widget, "softmax")).to_be_visible()
    stage.press("Enter")
    expect(box(widget, "softmax")).to_be_hidden()


@pytest.mark.parametrize("make", [models.resnet, models.siamese])
def test_nothing_overlaps_with_every_box_open(open_saved, make):
    view = ModelView(*make(tensorkit))
    view._scene["opening"]["opened"] = list(view._scene["opening"]["details"])
    assert open_saved(view).locator(".tensorkit-stage svg").evaluate(OVERLAPPING) == []


def test_a_failure_deep_in_a_transformer_is_in_view(open_saved):
    model, tokens = models.gpt(tensorkit, layers=5)
    model.blocks[4].attn.proj = tensorkit.nn.Linear(30, 32)
    widget = open_saved(ModelView(model, tokens))
    assert widget.bounding_box()["height"] <= 900
    expect(widget.locator(".box.failed:visible")).to_have_text("projLinear")


def test_a_long_model_that_fails_at_its_end_fits_and_shows_where(open_saved):
    model, x = models.mlp(tensorkit, range(3, 30))
    widget = open_saved(ModelView(model.append(tensorkit.nn.Linear(5, 2)), x))
    assert widget.bounding_box()["height"] <= 900
    expect(widget.locator(".box.failed.learned")).to_be_visible()
    expect(sentence(widget)).to_contain_text("It takes 5 features, but its input (8, 29) has 29")
