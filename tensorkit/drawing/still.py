"""A drawing as a picture that needs no kernel, no script and no trust."""

import base64
import html
import math
import re
from dataclasses import dataclass
from pathlib import Path

from .svg import WIDTH, Box, Markup, column, framed, paragraph, place, tag

THEME = Path(__file__).with_name("theme.css").read_text(encoding="utf-8")
DARK_THEME = Path(__file__).with_name("dark.css").read_text(encoding="utf-8")

MARGIN = 12
HINT_WIDTH = 200
SENTENCE_STYLE = f"max-width: {WIDTH}px; margin: 6px {MARGIN}px; font-size: 13px"


@dataclass(frozen=True)
class Frame:
    """One step of a widget: a drawing, and the sentence that goes under it."""

    drawing: Box
    sentence: str = ""


def svg_element(drawing: Box, *backdrop: Markup, margin: float = 2) -> Markup:
    width, height = math.ceil(drawing.width + 2 * margin), math.ceil(drawing.height + 2 * margin)
    return tag(
        "svg",
        *backdrop,
        place([(drawing, margin, margin)]).markup,
        xmlns="http://www.w3.org/2000/svg",
        style="tensorkit",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
    )


def standalone_svg(frame: Frame, css: str = "") -> str:
    """The frame as an SVG file, with its background, its sentence, and the styles of theme.css and `css`."""
    drawing = frame.drawing
    if frame.sentence:
        width = min(WIDTH, max(drawing.width, 420))
        drawing = column([drawing, framed(paragraph(frame.sentence, width - 20), "note", least_width=width)], gap=14)
    # A file for a slide stays light, and the programs that open it may know nothing of CSS variables.
    return _on_paper(drawing, re.sub(r"var\(--[\w-]+, ([^)]+)\)", r"\1", _minified(THEME, css)))


def image_html(frame: Frame, description: str, css: str = "") -> str:
    """The frame as an `<img>`, the one form of SVG that JupyterLab shows in a notebook that it does not trust.

    In a narrow pane the image scrolls, since shrinking would make it too small to read, and its sentence wraps.
    """
    svg = _on_paper(frame.drawing, _minified(THEME, DARK_THEME, css))
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    image = f'<img class="tensorkit-picture" style="max-width: none" alt="{html.escape(description)}" src="{source}">'
    hint = _hint_if_narrower_than(math.ceil(frame.drawing.width) + MARGIN)
    # MathJax would take the words between two dollar signs for a formula.
    sentence = f'<div class="mathjax_ignore" style="{SENTENCE_STYLE}">{html.escape(frame.sentence)}</div>'
    return f'<div style="overflow-x: auto">{image}</div>{hint}{sentence if frame.sentence else ""}'


def _hint_if_narrower_than(width: int) -> str:
    """Many systems hide scrollbars. This line lies out of sight, and its words wrap into view when room is short."""
    if width <= HINT_WIDTH:
        return ""
    inline = "display: inline-block; vertical-align: top; height: 18px"
    filler = f'<span style="{inline}; width: {width - HINT_WIDTH}px; max-width: 100%"></span>'
    words = f'<span style="{inline}; width: {HINT_WIDTH}px">Scroll sideways to see the rest.</span>'
    line = f'<div style="margin-top: -18px; font-size: 12px; line-height: 18px; opacity: 0.75">{filler}{words}</div>'
    return f'<div style="overflow: hidden" aria-hidden="true">{line}</div>'


def _on_paper(drawing: Box, css: str) -> str:
    background = tag("rect", style="paper", width="100%", height="100%", rx=6)
    svg = svg_element(drawing, tag("style", css), background, margin=MARGIN)
    return re.sub(r' data-\w+="[^"]*"', "", svg)  # An image cannot be pointed at.


def _minified(*stylesheets: str) -> str:
    return " ".join(re.sub(r"/\*.*?\*/", "", "\n".join(stylesheets), flags=re.DOTALL).split())
