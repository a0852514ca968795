"""TrainingView and MemoryTimeline on their saved pages."""

from playwright.sync_api import expect

import tensorkit as torch
from browser.lab import MISPLACED, sentence
from tensorkit import explain, nn
from tensorkit_widgets import MemoryTimeline, TrainingView


def train(steps):
    torch.manual_seed(0)
    model, x = nn.Sequential(nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 1)), torch.randn(256, 4)
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(steps):
        optimizer.zero_grad()
        model(x).square().mean().backward()
        optimizer.step()


def test_the_slider_changes_what_a_layer_says(open_saved):
    with explain.diagnose(library="tensorkit") as longer:
        train(9)
    with explain.diagnose(library="tensorkit") as shorter:
        train(3)
    widget = open_saved(TrainingView(longer, shorter))
    widget.get_by_role("slider").press("ArrowRight")
    expect(sentence(widget)).to_contain_text("In longer, at iteration 1, the loss is")
    widget.locator(".over-time").first.click()
    expect(widget.locator(".at-iteration")).to_contain_text("at iterations 4 and 2")
    for key in "Escape", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight":
        widget.get_by_role("application").press(key)
    expect(sentence(widget)).to_contain_text("In longer, model.0 (64×4) at iteration 4: the spread after relu is 0.")
    expect(sentence(widget)).to_contain_text("In shorter, model.0 (64×4) at iteration 2")
    assert widget.locator("svg").evaluate(MISPLACED) == []


def test_the_arrow_keys_move_along_a_timeline(open_saved):
    with MemoryTimeline() as once:
        train(1)
    with MemoryTimeline() as often:
        train(12)
    widget = open_saved(MemoryTimeline(once, often), dark=True)
    widget.locator(".moment[data-say*=backward]").first.hover()
    expect(sentence(widget)).to_contain_text("model(x).square().mean().backward()")
    widget.get_by_role("application").press("ArrowRight")
    expect(widget.locator(".moment[data-say*=backward]").nth(1)).to_contain_class("lit")
    assert widget.locator("svg").evaluate(MISPLACED) == []
