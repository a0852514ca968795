"""AttentionView on its saved page, where there is no kernel."""

import math

import numpy as np
from playwright.sync_api import expect

import tensorkit as torch
from browser.lab import MISPLACED, sentence
from tensorkit_widgets import AttentionView

TOKENS = ["the", "{cat}", " ", "<sat>"]


def two_layers(x):
    for _ in range(2):
        scores = (x @ x.mT / 2).masked_fill(torch.ones(4, 4).triu(1).bool(), -math.inf)
        x = scores.softmax(-1) @ x
    return x


def view_of(**options):
    x = torch.randn(1, 2, 4, 4, generator=torch.Generator().manual_seed(0))
    return AttentionView(two_layers, x, TOKENS, **options)


def drawn_words(widget):
    return widget.locator("svg text").all_text_contents()


def test_the_browser_shows_what_python_would_have_drawn(open_saved):
    widget = open_saved(view_of())
    widget.locator("[data-chooses='head 1 1']").click()
    widget.locator("[data-chooses='query 1 0']").click()
    for step in None, "scores", "scale", "mask", "softmax", "weighted sum":
        widget.get_by_role("tab", name=step or "heat maps").click()
        still = view_of(layer=1, head=1, query=1, step=step)._still
        expect(sentence(widget)).to_have_text(still.sentence)
        expected = widget.page.evaluate(
            """(markup) => {
                const svg = new DOMParser().parseFromString(`<svg>${markup}</svg>`, "text/html");
                return [[...svg.querySelectorAll("text")].map((each) => each.textContent),
                        [...svg.querySelectorAll("image")].map((each) => each.getAttribute("href"))];
            }""",
            still.drawing.markup,
        )
        images = widget.locator("image").evaluate_all("(all) => all.map((each) => each.getAttribute('href'))")
        assert [drawn_words(widget), images] == expected
        assert widget.locator("svg").last.evaluate(MISPLACED) == []


def test_the_keyboard_chooses_a_head_and_a_query(open_saved):
    widget = open_saved(view_of())
    stage = widget.get_by_role("application")
    for key in "ArrowRight", "ArrowRight", "Enter":
        stage.press(key)
    expect(widget.get_by_label("head", exact=True)).to_have_value("1")
    for key in "ArrowRight", "ArrowRight", "Enter":
        stage.press(key)
    expect(sentence(widget)).to_have_text("For query 0 (“the”), key 1 (“{cat}”) is masked, so its weight is exactly 0.")
    expect(widget.get_by_label("query", exact=True)).to_have_value("0")
    widget.get_by_label("query", exact=True).select_option("3")
    widget.get_by_role("tab", name="mask").click()
    expect(sentence(widget)).to_contain_text("No key is masked for query 3 (“<sat>”).")


def test_a_cell_of_a_long_sequence_says_what_it_stands_for(open_saved):
    widget = open_saved(AttentionView(np.eye(100)))
    widget.locator(".map-cell").first.hover()
    expect(sentence(widget)).to_have_text(
        "This cell stands for queries 0 to 1 and keys 0 to 1. The largest weight among them is 1.00."
    )
