"""Boxes open, close and are chosen in a saved page, with or without a camera and a stepper."""

import pytest
from playwright.sync_api import expect

from browser.lab import sentence
from tensorkit.drawing.opening import Sheet, at_first
from tensorkit.drawing.still import svg_element
from tensorkit.drawing.svg import Box, Markup, tag, text
from tensorkit_widgets.picture import Picture


class Drawer(Picture):
    def __init__(self, has_camera):
        super().__init__()
        sheet = Sheet()
        height = sheet.either("top", 100, 30)
        lid = tag("rect", width=80, height=30, data_opens="top", data_chooses="top", data_say="The lid.")
        inside = sheet.while_open("top", tag("rect", y=40, width=80, height=30, data_say="Inside."))
        below = sheet.moved(0, height + 10, tag("rect", width=80, height=30, data_say="Below."))
        whole = Box(80, at_first(height) + 40, Markup(lid + inside + below))
        opening = {**sheet.for_browser(84, height + 44), "details": {"top": [[0]]}}
        opening["pieces"] = [svg_element(text("About {0}"))]
        if has_camera:
            frames = [{"pieces": [0], "sentence": "", "focus": [0, 0], "opens": opens} for opens in ([], ["top"])]
            scene = {"frames": frames, "pieces": [whole.markup], "canvas": svg_element(Box(80, 70))}
        else:
            scene = {"frames": [{"svg": svg_element(whole), "sentence": ""}]}
        self._send_scene(**scene, start=0, opening=opening)


@pytest.mark.parametrize("has_camera", [False, True])
def test_a_box_opens_by_mouse_and_by_keyboard(open_saved, has_camera):
    widget = open_saved(Drawer(has_camera))
    lid, inside, below = (widget.locator(f"[data-say='{words}']") for words in ("The lid.", "Inside.", "Below."))
    expect(inside).to_be_hidden()
    lid.click()
    expect(inside).to_be_visible()
    assert below.bounding_box()["y"] - lid.bounding_box()["y"] == pytest.approx(110)
    expect(widget.get_by_role("region")).to_have_text("About {0}")
    stage = widget.get_by_role("application")
    stage.press("Enter")
    stage.press("ArrowDown")
    expect(sentence(widget)).to_have_text("Below.")
    if has_camera:
        widget.get_by_role("button", name="Next step").click()
        expect(inside).to_be_visible()
