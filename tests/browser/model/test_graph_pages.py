"""GraphView's groups and elements in a saved page, with no kernel."""

from playwright.sync_api import expect

import tensorkit as torch
from browser.lab import sentence
from tensorkit_widgets import GraphView


def test_a_group_opens_and_any_element_can_be_read(open_saved):
    model = torch.nn.Sequential(*[torch.nn.Linear(12, 12) for _ in range(12)])
    loss = model(torch.rand(2, 12)).sum()
    widget = open_saved(GraphView(loss))
    loss.backward()
    for side in "above", "below":
        expect(widget.get_by_text(f"more {side}")).to_be_hidden()

    widget.get_by_role("slider").fill("3")
    widget.locator(".node.group").get_by_text("model[0]", exact=True).click()
    expect(sentence(widget)).to_contain_text("model[0]")
    widget.locator(".node.leaf").get_by_text("model[0].weight", exact=True).click()
    field = widget.get_by_label("Index into The gradient of model[0].weight")
    answer = widget.locator(".tensorkit-elements").last.get_by_role("status")
    field.fill("11, -2")
    assert torch.tensor(float(answer.inner_text().removeprefix("is "))) == model[0].weight.grad[11, -2]
    field.fill("12, 0")
    expect(answer).to_have_text("is no index into shape (12, 12)")

    stage = widget.get_by_role("application")
    stage.press("Backspace")
    expect(widget).to_contain_text("step 4 of")
    stage.press("Escape")
    for _ in range(20):
        stage.press("ArrowUp" if widget.locator(".pointed").count() else "ArrowDown")
        if widget.locator(".node.group.pointed").count():
            break
    stage.press("Enter")
    expect(widget.get_by_role("button", name="whole graph")).to_be_visible()
